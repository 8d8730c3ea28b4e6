//! Prints an analysis for `cmdguard explain`.

use crate::analysis::{Analysis, Effect, Extent, Invocation, Site};
use crate::disk::Disk;
use crate::hole;
use crate::text::excerpt;

/// The most lines under one heading.
const MAX_LINES: usize = 200;

pub fn analysis<'a>(analysis: &Analysis<'a>, disk: &Disk<'a>) -> String {
    let Analysis { invocations, effects, statements, alerts, .. } = analysis;
    [
        section("Runs", invocations, |one| invocation(one, disk)),
        section("Effects", effects, |one| effect(one, disk)),
        section("Statements", statements, |one| format!("{}: {}", one.language, word(one.text))),
        section("Signals", alerts, |one| {
            format!("{} {}{}", one.signal, one.detail, site(&one.site, disk))
        }),
    ]
    .concat()
}

fn section<T>(heading: &str, items: &[T], line: impl Fn(&T) -> String) -> String {
    let lines: String =
        items.iter().take(MAX_LINES).map(|item| format!("  {}\n", line(item))).collect();
    match items.len() {
        0 => String::new(),
        1..=MAX_LINES => format!("{heading}\n{lines}"),
        count => format!("{heading}\n{lines}  and {} more\n", count - MAX_LINES),
    }
}

fn word(text: &str) -> String {
    let shown = excerpt(&hole::shown(text), 120);
    if shown.is_empty() || shown.contains(' ') { format!("'{shown}'") } else { shown }
}

fn invocation(invocation: &Invocation<'_>, disk: &Disk<'_>) -> String {
    let reading = &invocation.reading;
    let depth =
        std::iter::successors(invocation.site.invocation, |wrapper| wrapper.site.invocation)
            .count();
    // The evaluator cuts the argument `reset` out of the name `git-reset`. Nobody typed it twice.
    let name = invocation.words[0].text.as_bytes().as_ptr_range();
    let typed = invocation.words.iter().map(|one| one.text);
    let typed = typed.filter(|text| text.as_ptr() == name.start || !name.contains(&text.as_ptr()));
    let words: Vec<_> = typed.take(MAX_LINES).map(word).collect();
    let mut line = "  ".repeat(depth) + &words.join(" ");
    if !reading.options.is_empty() || reading.tables.len() > 1 {
        let tables = reading
            .tables
            .iter()
            .map(|table| &disk.rules[table.name])
            .collect::<Vec<_>>()
            .join(" ");
        let options = reading.options.iter().take(MAX_LINES).map(|given| {
            format!(
                ", {}{}",
                given.name,
                given.value.map(|value| format!("={}", word(value.text))).unwrap_or_default()
            )
        });
        line += &format!("  [{tables}{}]", options.collect::<String>());
    }
    if Some(invocation.site.cwd) != disk.project() && !invocation.site.remote {
        line += &format!("  (in {})", word(&disk.shown(invocation.site.cwd)));
    }
    line + if reading.inert { "  (help or dry run)" } else { "" } + &site(&invocation.site, disk)
}

fn effect(effect: &Effect<'_>, disk: &Disk<'_>) -> String {
    let reach = match effect.extent {
        Extent::Itself if effect.recursive => " and all below it",
        Extent::Itself => "",
        Extent::Some => ", some of what is in it",
        Extent::Contents => ", all that is in it",
    };
    let place = (!effect.site.remote && hole::is_known(effect.path))
        .then(|| format!("  [{}]", disk.place(effect.path)));
    format!(
        "{} {}{reach}{}{}",
        effect.kind,
        word(&disk.shown(effect.path)),
        place.unwrap_or_default(),
        site(&effect.site, disk)
    )
}

fn site(site: &Site<'_>, disk: &Disk<'_>) -> String {
    let script = site.script.map(|script| format!("  (from {})", word(&disk.shown(script.path))));
    script.unwrap_or_default() + if site.remote { "  (remote)" } else { "" }
}
