//! Chooses how to call the user back to a terminal where a dialog is about to open.
//!
//! An escape sequence reports no failure, so it goes only to terminals known to
//! show it. The extension does the writing and the spawning.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use guard_core::text::{excerpt, is_invisible};
use serde::Serialize;

use crate::config::Notify;

const TITLE: &str = "pi needs your approval";
const BELL: &str = "\x07";
const MINUTE: Duration = Duration::from_secs(60);
const COMMAND_LENGTH: usize = 120;

#[derive(Debug, PartialEq, Serialize)]
pub struct Alert {
    /// Argument vectors to try in turn, until one succeeds.
    programs: Vec<Vec<String>>,
    /// What to write to the terminal if none does.
    otherwise: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Channel {
    Multiplexer,
    Osc99,
    Osc777,
    System,
}

pub struct Alerts {
    channel: Channel,
    /// When each alert of the last minute went out.
    recent: VecDeque<Instant>,
    last: Option<Instant>,
}

impl Alerts {
    pub fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        let value = |name| variable(name).unwrap_or_default().to_lowercase();
        let any = |names: &[&'static str]| names.iter().any(|name| !value(name).is_empty());
        let (term, program) = (value("TERM"), value("TERM_PROGRAM"));
        // A terminal's own variables outlive it in whatever is started from it, so a name wins over them.
        let channel = match program.as_str() {
            _ if any(&["TMUX", "STY"]) => Channel::Multiplexer,
            _ if term == "dumb" => Channel::System,
            "kitty" => Channel::Osc99,
            "ghostty" | "wezterm" | "iterm.app" | "warpterminal" => Channel::Osc777,
            name if !name.is_empty() || term == "alacritty" || any(&["WT_SESSION"]) => {
                Channel::System
            }
            _ if term == "xterm-kitty" || any(&["KITTY_WINDOW_ID"]) => Channel::Osc99,
            _ if term.starts_with("rxvt-unicode")
                || term == "xterm-ghostty"
                || term == "wezterm" =>
            {
                Channel::Osc777
            }
            _ => Channel::System,
        };
        Self { channel, recent: VecDeque::new(), last: None }
    }

    /// The alert for a dialog about `command`, unless alerts are off or come too fast.
    pub fn next(
        &mut self,
        settings: &Notify,
        label: &str,
        command: &str,
        now: Instant,
    ) -> Option<Alert> {
        self.recent.retain(|&sent| now - sent < MINUTE);
        let interval = Duration::from_millis(settings.min_interval_ms);
        if !settings.enabled
            || self.recent.len() >= settings.max_per_minute as usize
            || self.last.is_some_and(|last| now - last < interval)
        {
            return None;
        }
        self.recent.push_back(now);
        self.last = Some(now);

        // The fixed start keeps a notifier from reading the body as an option.
        let mut body = format!("cmdguard: {}", plain(label));
        if settings.include_command {
            body = format!("{body}: {}", plain(command));
        }
        let bell = if settings.bell { BELL } else { "" };
        let (programs, otherwise) = match self.channel {
            Channel::Multiplexer => (Vec::new(), bell.into()),
            Channel::Osc99 => (
                Vec::new(),
                format!(
                    "\x1b]99;i=cmdguard:d=0;{TITLE}\x1b\\\x1b]99;i=cmdguard:p=body;{body}\x1b\\"
                ),
            ),
            Channel::Osc777 => (Vec::new(), format!("\x1b]777;notify;{TITLE};{body}{BELL}")),
            Channel::System => (notifiers(&body, std::env::consts::OS), bell.into()),
        };
        Some(Alert { programs, otherwise })
    }
}

/// A short text that can neither end an escape sequence nor add a field to it.
fn plain(text: &str) -> String {
    let blank =
        |character| if character == ';' || is_invisible(character) { ' ' } else { character };
    excerpt(&text.chars().take(COMMAND_LENGTH + 1).map(blank).collect::<String>(), COMMAND_LENGTH)
}

fn notifiers(body: &str, system: &str) -> Vec<Vec<String>> {
    // The texts reach AppleScript as arguments, never as source.
    const SCRIPT: &str =
        "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
    // A notification server reads the body as markup, and notify-send reads backslash escapes in it.
    let escaped = body.replace('&', "&amp;").replace('<', "&lt;").replace('\\', r"\\");
    let programs: &[&[&str]] = match system {
        "macos" => &[
            &["terminal-notifier", "-title", TITLE, "-message", body],
            &["osascript", "-e", SCRIPT, TITLE, body],
        ],
        "windows" => &[],
        _ => &[&["notify-send", "--app-name=pi", TITLE, &escaped]],
    };
    programs.iter().map(|words| words.iter().map(|&word| word.into()).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;

    fn alerts(environment: &str) -> Alerts {
        Alerts::new(|name| {
            let mut pairs = environment.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|pair| pair.0 == name).map(|pair| pair.1.into())
        })
    }

    #[test]
    fn only_known_terminals_get_an_escape_sequence() {
        for (environment, channel) in [
            ("TMUX=/tmp/t KITTY_WINDOW_ID=1", Channel::Multiplexer),
            ("STY=1.pts TERM_PROGRAM=WezTerm", Channel::Multiplexer),
            ("KITTY_WINDOW_ID=1", Channel::Osc99),
            ("TERM_PROGRAM=ghostty", Channel::Osc777),
            ("TERM_PROGRAM=WezTerm", Channel::Osc777),
            ("TERM_PROGRAM=iTerm.app", Channel::Osc777),
            ("TERM_PROGRAM=WarpTerminal", Channel::Osc777),
            ("TERM=rxvt-unicode-256color", Channel::Osc777),
            ("TERM_PROGRAM=vscode KITTY_WINDOW_ID=1", Channel::System),
            ("TERM_PROGRAM=Apple_Terminal", Channel::System),
            ("TERM=alacritty KITTY_WINDOW_ID=1", Channel::System),
            ("TERM=dumb TERM_PROGRAM=ghostty", Channel::System),
            ("WT_SESSION=1", Channel::System),
        ] {
            assert_eq!(alerts(environment).channel, channel, "{environment}");
        }
    }

    #[test]
    fn the_command_is_left_out_unless_asked_for_and_then_stays_text() {
        let body = |include_command| {
            let settings = Notify { include_command, ..Settings::default().notify };
            let command = "x\x07\x1b]0;y\u{9c}\u{202e}z";
            let alert =
                alerts("TERM_PROGRAM=ghostty").next(&settings, "Label", command, Instant::now());
            alert.unwrap().otherwise.replace(&format!("\x1b]777;notify;{TITLE};"), "")
        };
        assert_eq!(body(false), "cmdguard: Label\x07");
        assert_eq!(body(true), "cmdguard: Label: x  ]0 y  z\x07");
    }

    #[test]
    fn alerts_keep_their_distance_and_their_number_per_minute() {
        let (mut alerts, start, settings) =
            (alerts("TMUX=1"), Instant::now(), Settings::default().notify);
        let is_sent = |&second: &u64| {
            alerts.next(&settings, "", "", start + Duration::from_secs(second)).is_some()
        };
        assert_eq!((0..62).filter(is_sent).collect::<Vec<_>>(), [0, 2, 4, 6, 8, 60]);
    }

    #[test]
    fn the_bell_and_the_whole_can_be_turned_off() {
        let on = Settings::default().notify;
        let alert = |settings| alerts("TMUX=1").next(&settings, "", "", Instant::now());
        assert_eq!(alert(on.clone()).unwrap().otherwise, BELL);
        assert_eq!(alert(Notify { bell: false, ..on.clone() }).unwrap().otherwise, "");
        assert_eq!(alert(Notify { enabled: false, ..on }), None);
    }

    #[test]
    fn macos_falls_back_from_terminal_notifier_to_osascript() {
        let programs = notifiers("body", "macos");
        let ends: Vec<_> = programs.iter().map(|words| (&*words[0], &*words[4])).collect();
        assert_eq!(ends, [("terminal-notifier", "body"), ("osascript", "body")]);
    }
}
