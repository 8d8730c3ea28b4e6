//! `/guard` and `/git-guards`. One table gives the usage text and the completions.

use std::fmt::Write as _;

use guard_core::text::excerpt;

use super::approvals::{DISCARD_RULE, WORKSPACE_RULE};
use super::protocol::{CommandName, Completion, Notice, Reply, Screen};
use super::session::Session;
use crate::catalog::{self, Listed};
use crate::config::{self, Edit, PendingTrust};
use crate::{Decision, Failure, Guard, Request};

/// The words, what follows them, and what they do.
type Usage = [&'static str; 3];

const GUARD: [Usage; 15] = [
    ["status", "", "Show the layers, profiles, problems and this session's approvals"],
    ["list", "[PACK]", "List the rules"],
    ["check", "COMMAND", "Judge a command without running it"],
    ["explain", "RULE|COMMAND", "Describe a rule, or each step of a command's analysis"],
    ["add", "RULE PATTERN", "Add a rule that asks when a regex matches"],
    ["remove", "RULE", "Remove a rule"],
    ["update", "RULE PATTERN", "Replace what a rule matches with a regex"],
    ["on", "", "Turn the guard on"],
    ["off", "", "Turn the guard off, in later sessions too"],
    ["reload", "", "Read the configuration again"],
    ["trust", "", "Let this project's files loosen the guard"],
    ["allow-workspace", "", "Allow the next workspace-wide test run"],
    ["allow-discard", "", "Allow the next git command that discards changes"],
    ["reset", "", "Forget repeated and blocked commands"],
    ["reset rules", "", "Drop the changes made with /guard"],
];
const GIT_GUARDS: [Usage; 2] = [
    ["on", "", "Block git add, commit and push in this project under lockdown"],
    ["off", "", "Allow git add, commit and push in this project"],
];

pub fn run(session: &mut Session, name: CommandName, arguments: &str) -> Reply {
    let outcome = match name {
        CommandName::Guard => guard(session, arguments),
        CommandName::GitGuards => git_guards(&session.guard, arguments),
    };
    settle(session, outcome)
}

pub fn confirmed(session: &mut Session) -> Reply {
    let offered = session.offered_trust.take().ok_or("Nothing waits for trust.".into());
    settle(session, offered.and_then(|trust| Ok(Reply::info(&trust.record()?))))
}

fn settle(session: &mut Session, outcome: Result<Reply, Failure>) -> Reply {
    session.guard.refresh();
    outcome.unwrap_or_else(|failure| Reply {
        notices: vec![Notice::warning(&failure.to_string())],
        ..Reply::default()
    })
}

fn guard(session: &mut Session, arguments: &str) -> Result<Reply, Failure> {
    let (verb, rest) = first_word(arguments);
    let (id, pattern) = first_word(rest);
    let (id, pattern) = (&*unquoted(id), &*unquoted(pattern));
    let edit = |edit| config::edit(&session.guard, edit);
    let text = match (verb.to_lowercase().as_str(), id, pattern) {
        ("" | "status", "", _) => status(session),
        ("list", pack, "") => rules(&session.guard, pack)?,
        ("check", ..) if !rest.is_empty() => check(session, &unquoted(rest)),
        ("explain", ..) if !rest.is_empty() => explain(session, &unquoted(rest)),
        ("add", ..) if !pattern.is_empty() => edit(Edit::Add { id, pattern })?,
        ("update", ..) if !pattern.is_empty() => edit(Edit::Update { id, pattern })?,
        ("remove", _, "") if !id.is_empty() => edit(Edit::Remove { id })?,
        ("on", "", _) => edit(Edit::Enable(true))?,
        ("off", "", _) => edit(Edit::Enable(false))?,
        ("reset", "rules", "") => edit(Edit::Reset)?,
        ("reset", "", _) => {
            session.repeats.reset();
            session.approvals.forget_blocks();
            "Repeated and blocked commands are forgotten.".into()
        }
        ("reload", "", _) => {
            session.guard = session.guard.reloaded();
            format!("The configuration was read again.\n{}", session.guard.status())
        }
        ("trust", "", _) => return trust(session),
        ("allow-workspace", "", _) => pass(session, WORKSPACE_RULE, "workspace-wide test run")?,
        ("allow-discard", "", _) => {
            pass(session, DISCARD_RULE, "git command that discards changes")?
        }
        ("help", ..) => usage("/guard", &GUARD),
        _ => return Err(usage("/guard", &GUARD).into()),
    };
    Ok(Reply::info(&text))
}

fn git_guards(guard: &Guard, arguments: &str) -> Result<Reply, Failure> {
    let on = match arguments.trim().to_lowercase().as_str() {
        "" | "status" => None,
        "on" => Some(true),
        "off" => Some(false),
        _ => return Err(usage("/git-guards", &GIT_GUARDS).into()),
    };
    Ok(Reply::info(&config::git_guards(guard, on)?))
}

fn status(session: &Session) -> String {
    format!("{}\n{}", session.guard.status().trim_end(), session.approvals.summary())
}

fn rules(guard: &Guard, pack: &str) -> Result<String, Failure> {
    let mut text = String::new();
    for rule in catalog::in_pack(&guard.policy, Some(pack).filter(|pack| !pack.is_empty()))? {
        let Listed { id, action, severity, label, matches, .. } = rule;
        writeln!(text, "{id} ({action}, {severity}): {label}. {}", excerpt(matches, 80))?;
    }
    Ok(text)
}

fn check(session: &Session, command: &str) -> String {
    let verdict = session.guard.check(&Request::shell(command, &session.project), &session.created);
    let mut text = format!("{}: {}", verdict.decision, excerpt(command, 200));
    for finding in &verdict.findings {
        let (label, rule, severity) = (&finding.label, &finding.rule, finding.severity);
        let _ = write!(text, "\n{label} [{rule}, {severity}]. {}", finding.full_explanation());
    }
    text
}

fn explain(session: &Session, subject: &str) -> String {
    let policy = &session.guard.policy;
    catalog::describe(policy, subject).unwrap_or_else(|| {
        let (steps, _) = session.guard.explain(&Request::shell(subject, &session.project));
        format!("{}{steps}\n{}", catalog::mistaken_id(policy, subject), check(session, subject))
    })
}

fn trust(session: &mut Session) -> Result<Reply, Failure> {
    let Some(pending) = PendingTrust::of(&session.guard) else {
        return Ok(Reply::info(config::nothing_to_trust(&session.guard)?));
    };
    let summary = pending.summary();
    if session.screen == Screen::None {
        return Err(format!(
            "{summary}\nThere is no dialog here. Run `cmdguard trust` in a terminal."
        )
        .into());
    }
    session.offered_trust = Some(pending);
    Ok(Reply { confirm: Some(summary), ..Reply::default() })
}

fn pass(session: &mut Session, rule: &'static str, what: &str) -> Result<String, Failure> {
    match catalog::rules(&session.guard.policy).find(|listed| listed.id == rule) {
        Some(listed) if listed.action != Decision::Allow => {
            session.approvals.grant_pass(rule);
            Ok(format!("The next {what} is allowed, once."))
        }
        _ => Err(format!(
            "This waives the rule {rule}, which is off. The `workflow` profile turns it on."
        )
        .into()),
    }
}

fn usage(command: &str, table: &[Usage]) -> String {
    let line = |[words, operands, effect]: &Usage| {
        format!("\n{command} {:26} {effect}", format!("{words} {operands}"))
    };
    table.iter().fold("Usage:".into(), |text, usage| text + &line(usage))
}

pub fn complete(session: &Session, name: CommandName, prefix: &str) -> Vec<Completion> {
    let table: &[Usage] = match name {
        CommandName::Guard => &GUARD,
        CommandName::GitGuards => &GIT_GUARDS,
    };
    let offer = |value: String, label: &str, description: &str| Completion {
        value,
        label: excerpt(label, 100),
        description: excerpt(description, 100),
    };
    let mut offers: Vec<_> =
        table.iter().map(|&[words, _, effect]| offer(words.into(), words, effect)).collect();
    if let Some((verb @ ("explain" | "remove" | "update"), _)) = prefix.split_once(' ') {
        let rules = catalog::rules(&session.guard.policy);
        offers.extend(
            rules.map(|rule| {
                offer(format!("{verb} {}", excerpt(rule.id, 100)), rule.id, rule.label)
            }),
        );
    }
    // With a list open, Enter picks from it instead of running what is already typed in full.
    if offers.iter().any(|offer| offer.value == prefix) {
        return Vec::new();
    }
    offers.retain(|offer| offer.value.starts_with(prefix));
    offers
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Drops one pair of quotes around the whole text. Other backslashes stay, since patterns need them.
fn unquoted(text: &str) -> String {
    let inside = |quote: &str| {
        let inner = text.strip_prefix(quote)?.strip_suffix(quote)?;
        let escaped = format!("\\{quote}");
        (!inner.replace(&escaped, "").contains(quote)).then(|| inner.replace(&escaped, quote))
    };
    inside("\"").or_else(|| inside("'")).unwrap_or_else(|| text.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_quotes_around_the_whole_are_dropped() {
        for (typed, meant) in [
            (r#""rm -rf build""#, "rm -rf build"),
            (r"'\brm\s'", r"\brm\s"),
            (r#""echo \"a\"""#, r#"echo "a""#),
            (r#""rm" -rf "x""#, r#""rm" -rf "x""#),
            ("\"", "\""),
        ] {
            assert_eq!(super::unquoted(typed), meant);
        }
    }
}
