//! `find`: what it searches, and what it does with what it finds.

use std::cmp::Ordering;

use bumpalo::collections::Vec as ArenaVec;

use super::posix_regex::{Dialect, respell};
use crate::analysis::{Extent, Word};
use crate::disk::{Filter, Search, Walk};
use crate::eval::effects::Touch;
use crate::eval::{Evaluator, Status};
use crate::rules::keywords::EffectKind;
use crate::shell::MAX_DEPTH;
use crate::{hole, path};

/// The primaries that take no argument and that we cannot answer. Every other unknown one takes one.
const BARE_TESTS: [&str; 6] =
    ["-readable", "-writable", "-executable", "-nouser", "-nogroup", "-quit"];
/// Options that stand in the expression, and are always true.
const BARE_OPTIONS: [&str; 11] = [
    "-depth",
    "-d",
    "-xdev",
    "-mount",
    "-noleaf",
    "-daystart",
    "-warn",
    "-nowarn",
    "-ignore_readdir_race",
    "-noignore_readdir_race",
    "-true",
];

enum Action<'a> {
    Print,
    PrintFolder,
    /// It prints something other than the path.
    Describe,
    Delete,
    Execute {
        template: &'a [Word<'a>],
        in_folder: bool,
    },
    Save(Word<'a>),
}

struct Expression<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    rest: &'a [Word<'a>],
    search: Search<'a>,
    actions: ArenaVec<'a, Action<'a>>,
    /// Contents come before their folder, so `-prune` does nothing.
    is_depth_first: bool,
    dialect: Option<Dialect>,
}

impl<'a> Expression<'_, 'a> {
    fn eat(&mut self, spellings: &[&str]) -> bool {
        let found = self.rest.first().is_some_and(|word| spellings.contains(&word.text));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn argument(&mut self) -> Word<'a> {
        self.rest.split_off_first().copied().unwrap_or_default()
    }

    /// Both sides of a comma are tried, whatever the first answers.
    fn sequence(&mut self, depth: u32) -> Filter<'a> {
        let mut parts = self.evaluator.list_of_few();
        parts.push(self.alternatives(depth));
        while self.eat(&[","]) {
            let tried = parts
                .pop()
                .map(|left| Filter::Any(self.evaluator.keep([left, Filter::Fixed(Some(true))])));
            parts.extend(tried.into_iter().chain([self.alternatives(depth)]));
        }
        Filter::All(parts.into_bump_slice())
    }

    fn alternatives(&mut self, depth: u32) -> Filter<'a> {
        let mut alternatives = self.evaluator.list_of_few();
        alternatives.push(self.conjunction(depth));
        while self.eat(&["-o", "-or"]) {
            alternatives.push(self.conjunction(depth));
        }
        if let [only] = alternatives[..] {
            only
        } else {
            Filter::Any(alternatives.into_bump_slice())
        }
    }

    fn conjunction(&mut self, depth: u32) -> Filter<'a> {
        let mut parts = self.evaluator.list_of_few();
        while self.rest.first().is_some_and(|word| {
            !matches!(word.text, "-o" | "-or" | ",") && (word.text != ")" || depth == 0)
        }) {
            let mut negated = false;
            while self.eat(&["!", "-not"]) {
                negated = !negated;
            }
            if !self.eat(&["-a", "-and"]) {
                let part = self.primary(depth);
                parts.push(if negated {
                    Filter::Not(self.evaluator.arena.alloc(part))
                } else {
                    part
                });
            }
        }
        Filter::All(parts.into_bump_slice())
    }

    fn primary(&mut self, depth: u32) -> Filter<'a> {
        let primary = self.argument().text;
        let action = match primary {
            "(" if depth < MAX_DEPTH => {
                let inner = self.sequence(depth + 1);
                self.eat(&[")"]);
                return inner;
            }
            "-print" | "-print0" => Action::Print,
            "-ls" => Action::Describe,
            "-printf" => match self.argument().text {
                r"%p\n" | r"%p\0" => Action::Print,
                r"%h\n" | r"%h\0" => Action::PrintFolder,
                _ => Action::Describe,
            },
            "-delete" => {
                self.is_depth_first = true;
                Action::Delete
            }
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => Action::Save(self.argument()),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let ends = |at: &usize| {
                    self.rest[*at].text == ";"
                        || self.rest[*at].text == "+" && *at > 0 && self.rest[at - 1].text == "{}"
                };
                let (template, rest) =
                    self.rest.split_at((0..self.rest.len()).find(ends).unwrap_or(self.rest.len()));
                self.rest = rest.get(1..).unwrap_or_default();
                self.actions
                    .push(Action::Execute { template, in_folder: primary.ends_with("dir") });
                return Filter::All(
                    self.evaluator
                        .keep([Filter::Action(self.actions.len() - 1), Filter::Fixed(None)]),
                );
            }
            _ => return self.test(primary),
        };
        self.actions.push(action);
        Filter::Action(self.actions.len() - 1)
    }

    fn test(&mut self, primary: &str) -> Filter<'a> {
        match primary {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                let (pattern, any_case) = (self.argument().text, primary.starts_with("-i"));
                if !hole::is_known(pattern) {
                    return Filter::Fixed(None);
                }
                let pattern = if any_case {
                    self.evaluator.arena.alloc_str(&pattern.to_lowercase())
                } else {
                    pattern
                };
                // `find` has no extended patterns.
                let pattern = if pattern.contains('(') {
                    self.evaluator.arena.alloc_str(&pattern.replace('(', "[(]"))
                } else {
                    pattern
                };
                let whole = !matches!(primary, "-name" | "-iname");
                let named = |pattern| Filter::Name { pattern, whole, any_case };
                // For a read no tree is walked, and the first name stands for all that is found.
                // So `.env*` starts with the name that rules know, which it matches anyway.
                let rules = self.evaluator.rules;
                return match pattern.strip_suffix('*') {
                    Some(stem) if rules.fits(rules.paths.precious, stem) => {
                        Filter::Any(self.evaluator.keep([stem, pattern].map(named)))
                    }
                    _ => named(pattern),
                };
            }
            "-regex" | "-iregex" => {
                let pattern = Some(self.argument().text).filter(|pattern| hole::is_known(pattern));
                let regex = pattern.and_then(|pattern| {
                    respell(pattern, self.dialect?, true, primary == "-iregex")
                });
                return regex.map_or(Filter::Fixed(None), |regex| {
                    Filter::Regex(self.evaluator.arena.alloc_str(&regex))
                });
            }
            "-regextype" => self.dialect = Dialect::of_find(self.argument().text),
            "-type" => {
                return Some(self.argument().text)
                    .filter(|letters| hole::is_known(letters))
                    .map_or(Filter::Fixed(None), Filter::Kind);
            }
            "-size" => return size(self.argument().text).unwrap_or(Filter::Fixed(None)),
            // Any link may lead to a file of that type, or nowhere.
            "-xtype" => {
                let letters = self.argument().text;
                let either = self.evaluator.keep([Filter::Kind("l"), Filter::Fixed(None)]);
                let kind = if hole::is_known(letters) {
                    Filter::Kind(self.evaluator.arena.alloc_str(&letters.replace('l', "")))
                } else {
                    Filter::Fixed(None)
                };
                return Filter::Any(self.evaluator.keep([kind, Filter::All(either)]));
            }
            "-empty" => return Filter::Empty,
            "-prune" => return Filter::Prune,
            "-false" => return Filter::Fixed(Some(false)),
            "-follow" => self.search.follows_links = true,
            "-maxdepth" => {
                self.search.max_depth = self.argument().text.parse().unwrap_or(usize::MAX)
            }
            "-mindepth" => self.search.min_depth = self.argument().text.parse().unwrap_or(0),
            "-files0-from" => self.search.roots = &[hole::ANY],
            _ if BARE_OPTIONS.contains(&primary) => {
                self.is_depth_first |= matches!(primary, "-depth" | "-d")
            }
            _ => {
                // A value never looks like an action, so an unknown test cannot swallow one.
                let is_value = |word: &Word<'_>| {
                    !word.text.starts_with('-')
                        || word.text[1..].starts_with(|first: char| first.is_ascii_digit())
                };
                if primary.starts_with('-')
                    && !BARE_TESTS.contains(&primary)
                    && self.rest.first().is_some_and(is_value)
                {
                    self.argument();
                }
                return Filter::Fixed(None);
            }
        }
        Filter::Fixed(Some(true))
    }
}

/// The argument of `-size`. Where GNU and BSD round a unit differently, it is left open.
fn size(written: &str) -> Option<Filter<'static>> {
    let order = [('+', Ordering::Greater), ('-', Ordering::Less)]
        .into_iter()
        .find(|(sign, _)| written.starts_with(*sign));
    let unsigned = written.trim_start_matches(['+', '-']);
    let (digits, unit) = unsigned.split_at(unsigned.bytes().take_while(u8::is_ascii_digit).count());
    let order = order.map_or(Ordering::Equal, |(_, order)| order);
    let unit = match unit {
        "c" => 1,
        "" | "b" => 512,
        _ if order != Ordering::Greater => return None,
        "k" => 1 << 10,
        "M" => 1 << 20,
        "G" => 1 << 30,
        _ => return None,
    };
    Some(Filter::Size { unit, order, count: digits.parse().ok()? })
}

impl<'a> Evaluator<'a> {
    pub(super) fn find(&mut self, arguments: &'a [Word<'a>]) {
        let is_option = |word: &&Word<'_>| {
            matches!(word.text, "-H" | "-L" | "-P" | "-E" | "-X" | "-s" | "-x" | "-f" | "--")
                || word.text.starts_with("-O")
        };
        let (options, rest) = arguments.split_at(arguments.iter().take_while(is_option).count());
        let (roots, rest) = rest.split_at(
            rest.iter()
                .take_while(|word| !word.text.starts_with('-') && !matches!(word.text, "(" | "!"))
                .count(),
        );
        self.touch_roots(roots);

        let follows_links = options.iter().any(|option| matches!(option.text, "-H" | "-L"));
        let search = Search {
            follows_links,
            ..Search::new(self.frame.cwd, self.roots(roots), &[], self.arena)
        };
        let mut expression = Expression {
            evaluator: self,
            rest,
            search,
            actions: self.list_of_few(),
            is_depth_first: false,
            dialect: if options.iter().any(|option| option.text == "-E") {
                Some(Dialect::Extended)
            } else {
                Some(Dialect::Emacs)
            },
        };
        let mut filter = expression.sequence(0);
        let Expression { search, mut actions, is_depth_first, .. } = expression;
        if actions.is_empty() {
            actions.push(Action::Print);
            filter = Filter::All(self.keep([filter, Filter::Action(0)]));
        }
        for (number, action) in actions.into_iter().enumerate() {
            let found =
                self.found(Search { filter, action: number, prunes: !is_depth_first, ..search });
            match action {
                Action::Print => {
                    self.print(found);
                    self.print("\n");
                }
                Action::PrintFolder => {
                    self.print(self.disk.choices.map(found, path::typed_folder));
                    self.print("\n");
                }
                Action::Describe => self.print(hole::ANY),
                Action::Save(file) => self.touch(self.writing(hole::ANY, false), file),
                Action::Delete => self.delete_found(found),
                Action::Execute { template, in_folder } => {
                    self.execute_found(template, found, in_folder)
                }
            }
        }
    }

    pub(super) fn touch_roots(&mut self, roots: &[Word<'a>]) {
        let here = [Word::plain(".")];
        let searched = if roots.is_empty() { &here } else { roots };
        searched.iter().for_each(|root| {
            self.touch(Touch::tree(EffectKind::Search), Word { glob: None, ..*root })
        });
    }

    /// `-delete` removes a folder only once it is empty, so each file is weighed by itself.
    fn delete_found(&mut self, found: &'a str) {
        for member in self.paths_of(Word::plain(found), Walk::Always) {
            self.touch_path(
                Touch {
                    recursive: member.extent != Extent::Itself,
                    ..Touch::new(EffectKind::Delete)
                },
                member,
            );
        }
    }

    pub(super) fn execute_found(&mut self, template: &[Word<'a>], found: &'a str, in_folder: bool) {
        let (cwd, arena) = (self.frame.cwd, self.arena);
        let (mut file, mut folder) = (found, None);
        if in_folder {
            file = self.disk.choices.map(found, move |path| path::join(cwd, path, arena));
            folder = Some(Word::plain(
                self.disk.choices.map(file, |path| path::parent(path).unwrap_or("/")),
            ));
        }
        let words = self.fill(template, "{}", file);
        self.attempt_printing(|evaluator| {
            evaluator.subshell(|evaluator| {
                evaluator.within(folder, |evaluator| {
                    evaluator.nested(Status::Unknown, |evaluator| evaluator.invoke(words))
                })
            })
        });
    }
}
