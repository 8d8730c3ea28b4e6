//! What `tr`, `cut` and `sed s///` make of known text. Scripts build file names with them.

use crate::analysis::Invocation;
use crate::choice::Choice;
use crate::eval::Evaluator;
use crate::eval::patterns::replace;
use crate::options::Reading;
use crate::rules::keywords::Grammar;
use crate::{hole, shell};

/// Longer input, or a longer argument, gives unknown output.
const MAX_FILTERED: usize = 256;

#[derive(Clone, Copy)]
enum Filter<'a> {
    /// With nothing to translate to, it deletes.
    Translate {
        from: &'a str,
        to: &'a str,
    },
    Fields {
        delimiter: &'a str,
        first: usize,
        last: usize,
    },
    Substitute(&'a [Substitution<'a>]),
}

/// An `s` command, in the terms of `${x/pattern/with}`.
#[derive(Clone, Copy)]
struct Substitution<'a> {
    pattern: &'a str,
    with: &'a str,
    all: bool,
}

impl Filter<'_> {
    fn apply(self, line: &str) -> String {
        match self {
            Self::Translate { from, to } => {
                let translated = |next| match from.rfind(next) {
                    Some(at) => to.chars().nth(at).or(to.chars().last()),
                    None => Some(next),
                };
                line.chars().filter_map(translated).collect()
            }
            Self::Fields { delimiter, first, last } if line.contains(delimiter) => {
                line.split(delimiter).take(last).skip(first - 1).collect::<Vec<_>>().join(delimiter)
            }
            Self::Fields { .. } => line.into(),
            Self::Substitute(commands) => commands.iter().fold(line.into(), |line, command| {
                match hole::is_known(&line) && line.len() <= MAX_FILTERED {
                    true => replace(&line, command.pattern, command.with, command.all),
                    false => hole::ANY.into(),
                }
            }),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn filter_text(&mut self, grammar: Grammar, invocation: &'a Invocation<'a>) {
        let is_plain = |text: &str| hole::is_known(text) && text.len() <= MAX_FILTERED;
        let is_readable = self.has_known_lines()
            && invocation.words.iter().all(|word| is_plain(word.text))
            && !invocation.reading.has("alter");
        let Some(filter) = is_readable.then(|| self.filter(grammar, &invocation.reading)).flatten()
        else {
            return self.print_unknown(invocation);
        };
        let arena = self.arena;
        let apply = move |line| match is_plain(line) && !line.contains('\n') {
            true => &*arena.alloc_str(&filter.apply(line)),
            false => hole::ANY,
        };
        let end = match filter {
            Filter::Translate { .. } => arena.alloc_str(&filter.apply("\n")),
            _ => "\n",
        };
        for line in self.stdin.split_terminator('\n') {
            if self.spend_bytes(line.len() * MAX_FILTERED) {
                self.print(self.disk.choices.map(line, apply));
                self.print(end);
            }
        }
    }

    /// Whether the input is short, whole lines, each known or standing for one name at a time.
    fn has_known_lines(&self) -> bool {
        // An unquoted `echo` may put a whole list on one line.
        let joins = |feeder: &&Invocation<'_>| {
            feeder.name == "echo"
                && !feeder.words[1..].iter().all(|word| word.written.starts_with('"'))
        };
        let choices = &self.disk.choices;
        let is_names = |line| {
            (choices.is_list(line) || matches!(choices.only(line), Some(Choice::Mapped { .. })))
                && !self.analysis.invocations.iter().rev().nth(1).is_some_and(joins)
        };
        self.stdin.len() <= MAX_FILTERED
            && self.stdin.ends_with('\n')
            && self.stdin.lines().all(|line| hole::is_known(line) || is_names(line))
    }

    fn filter(&self, grammar: Grammar, reading: &Reading<'a>) -> Option<Filter<'a>> {
        let operands: Vec<_> = reading.operands().iter().map(|word| word.text).collect();
        match (grammar, &operands[..], reading.has("delete")) {
            (Grammar::Translate, [from], true) => {
                Some(Filter::Translate { from: self.character_set(from)?, to: "" })
            }
            (Grammar::Translate, [from, to], false) if !to.is_empty() => Some(Filter::Translate {
                from: self.character_set(from)?,
                to: self.character_set(to)?,
            }),
            (Grammar::Cut, [], _) if !reading.has("complement") => {
                let fields = reading.value("fields")?.text;
                let (first, last) = fields.split_once('-').unwrap_or((fields, fields));
                Some(Filter::Fields {
                    delimiter: reading
                        .value("delimiter")
                        .map_or(Some("\t"), |word| (word.text.len() == 1).then_some(word.text))?,
                    first: first.parse().ok().filter(|&first| first > 0)?,
                    last: if last.is_empty() { usize::MAX } else { last.parse().ok()? },
                })
            }
            (Grammar::Sed, ..) if !reading.has("quiet") => {
                let scripts =
                    reading.values("script").map(|word| word.text).chain(operands.iter().copied());
                let has_files = operands.len() != usize::from(!reading.has("script"));
                let mut commands = Vec::new();
                for mut script in scripts {
                    while !script.is_empty() {
                        commands.push(self.substitution(&mut script, reading.has("extended"))?);
                    }
                }
                (!has_files && commands.len() <= 8).then(|| Filter::Substitute(self.keep(commands)))
            }
            _ => None,
        }
    }

    /// The characters of an operand of `tr`, in order.
    fn character_set(&self, written: &'a str) -> Option<&'a str> {
        let classes = [
            ("[:upper:]", "A-Z"),
            ("[:lower:]", "a-z"),
            ("[:digit:]", "0-9"),
            ("[:space:]", "\t-\r "),
        ];
        let mut text = shell::unescape(written, self.arena).to_owned();
        classes.into_iter().for_each(|(class, ranges)| text = text.replace(class, ranges));
        let is_special =
            text.contains("[:") || text.contains("[=") || text.contains('[') && text.contains('*');
        if is_special || written.contains("\\-") || !text.is_ascii() {
            return None;
        }
        let (mut set, mut rest) = (String::new(), text.as_bytes());
        while let [first, b'-', last, after @ ..] | [first @ last, after @ ..] = rest {
            set.extend((*first..=*last).map(char::from));
            rest = after;
        }
        (!set.is_empty()).then(|| &*self.arena.alloc_str(&set))
    }

    /// Reads one `s` command, if its regex is one that a glob can spell.
    fn substitution(&self, script: &mut &'a str, is_extended: bool) -> Option<Substitution<'a>> {
        let mut rest = script.strip_prefix('s')?.chars();
        let delimiter = rest.next().filter(|next| "/|#,:@_".contains(*next))?;
        let (mut pattern, mut anchor) = (String::new(), "");
        loop {
            match rest.next()? {
                next if next == delimiter => break,
                '\\' => {
                    let is_literal = |next: &char| {
                        r"./*[]^$\-".contains(*next) || is_extended && "()+?{}|".contains(*next)
                    };
                    pattern.extend(['\\', rest.next().filter(is_literal)?]);
                }
                '^' if pattern.is_empty() && anchor.is_empty() => anchor = "#",
                '$' if rest.as_str().starts_with(delimiter) && anchor.is_empty() => anchor = "%",
                '.' if rest.as_str().starts_with('*') => pattern.extend(rest.next()),
                '.' => pattern.push('?'),
                next if next.is_alphanumeric() || " _-/,:@=".contains(next) => pattern.push(next),
                _ => return None,
            }
        }
        let (with, rest) = rest.as_str().split_once(delimiter)?;
        let (flags, after) = rest.split_once(';').unwrap_or((rest, ""));
        *script = after.trim_start();
        let is_plain = matches!(flags, "" | "g")
            && !with.contains(['&', '\\'])
            && anchor.len() + pattern.len() > 0;
        is_plain.then(|| Substitution {
            pattern: crate::text::concat(&[anchor, &pattern], self.arena),
            with,
            all: flags == "g" && anchor.is_empty(),
        })
    }
}
