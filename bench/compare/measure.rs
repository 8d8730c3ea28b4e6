//! Timing, peak memory and tables.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

const LAUNCHER: &str = "--launch-and-report-peak";

/// Microseconds that `work` takes.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    std::hint::black_box(work());
    began.elapsed().as_secs_f64() * 1e6
}

pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get((sorted.len() as f64 * share) as usize).copied().unwrap_or(f64::NAN)
}

pub fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}

/// A process to start, and what to write to it.
pub struct Launch {
    pub command: Command,
    pub input: String,
}

impl Launch {
    /// Runs it to its end, and gives what it printed.
    pub fn run(&mut self) -> String {
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("a program to time");
        // An empty program does not read its input.
        let _ = child.stdin.take().expect("a pipe").write_all(self.input.as_bytes());
        String::from_utf8_lossy(&child.wait_with_output().expect("its output").stdout).into_owned()
    }

    /// Peak resident memory in kB. Linux counts the parent's too, so a small launcher stands between.
    pub fn peak(self) -> f64 {
        let mut command = Command::new(std::env::current_exe().expect("our own path"));
        command
            .arg(LAUNCHER)
            .arg(self.command.get_program())
            .args(self.command.get_args())
            .env_clear();
        command.envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))));

        Self { command, input: self.input }.run().trim().parse().unwrap_or(f64::NAN)
    }
}

/// The other side of [`Launch::peak`].
pub fn serve_as_launcher() -> bool {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [marker, program, rest @ ..] = &arguments[..] else { return false };
    if marker != LAUNCHER {
        return false;
    }
    Command::new(program).args(rest).stdout(Stdio::null()).status().expect("a program to measure");
    // SAFETY: `rusage` is plain numbers, and `getrusage` only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    println!("{}", usage.ru_maxrss);
    true
}

/// Makes the launch for one command; `None` for a peer that was not given.
pub type Contestant<'a> = Box<dyn Fn(&str) -> Option<Launch> + 'a>;

/// The median time of each contestant. They take turns, so that drift hits all alike.
pub fn race(contestants: &[Contestant<'_>], commands: &[String]) -> Vec<f64> {
    let mut times = vec![Vec::new(); contestants.len()];
    for (round, command) in commands.iter().enumerate() {
        for turn in 0..contestants.len() {
            // Whoever follows a large program starts with cold caches, so the order changes.
            let position = if round % 2 == 0 { turn } else { contestants.len() - 1 - turn };
            times[position]
                .extend(contestants[position](command).map(|mut launch| time(|| launch.run())));
        }
    }
    times.iter().map(|times| median(times)).collect()
}

/// Three significant figures, or a dash for what was not measured.
pub fn figure(value: f64) -> String {
    match value {
        _ if !value.is_finite() => "–".into(),
        100.0.. => format!("{value:.0}"),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

pub fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n### {title}\n\n| {} |\n|---|{}",
        columns.join(" | "),
        "--:|".repeat(columns.len() - 1)
    );
}

pub fn row(name: &str, values: &[f64]) {
    println!(
        "| {name} | {} |",
        values.iter().map(|&value| figure(value)).collect::<Vec<_>>().join(" | ")
    );
}
