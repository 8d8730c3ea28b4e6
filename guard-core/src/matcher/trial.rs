//! The meaning of each test in a matcher. This is the one evaluator, for compiled rules and overlays alike.

use std::cell::OnceCell;

use crate::analysis::{Effect, Extent, Invocation, Site, Word};
use crate::disk::{Disk, Walk};
use crate::eval::REMOTE_HOME;
use crate::policy::Policy;
use crate::rules::Ruleset;
use crate::rules::cues::Cues;
use crate::rules::keywords::{EffectKind, Keyword, LossKind, Place, Set};
use crate::rules::model::{Matcher, Patterns, Test};
use crate::rules::pattern::Undecided;
use crate::world::FileKind;
use crate::{hole, path};

/// The most of a marker file that `below` reads.
const MAX_MARKER_BYTES: usize = 1024 * 1024;
/// `**` in a rule's `program` skips at most this many words.
const MAX_SKIPPED: usize = 8;

type Answer = Result<bool, Undecided>;

/// What matchers are being tried on.
pub(super) struct Trial<'t, 'a> {
    pub site: &'t Site<'a>,
    pub effect: Option<&'t Effect<'a>>,
    pub statement: &'a str,
    /// Worked out once for all the matchers that need them.
    pub segment: OnceCell<String>,
    pub spellings: OnceCell<[Option<&'a str>; 2]>,
}

/// The kinds of loss that a matcher asks for. They are weighed after its other tests have held.
pub(super) fn wanted_losses(rules: &Ruleset, matcher: &Matcher) -> Option<Set<LossKind>> {
    rules[matcher.tests]
        .iter()
        .find_map(|test| if let Test::Loss(kinds) = test { Some(*kinds) } else { None })
}

fn any<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> Answer) -> Answer {
    for item in items {
        if test(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl<'t, 'a> Trial<'t, 'a> {
    pub fn at(site: &'t Site<'a>) -> Self {
        Self {
            site,
            effect: None,
            statement: "",
            segment: OnceCell::new(),
            spellings: OnceCell::new(),
        }
    }

    pub fn holds(
        &self,
        rules: &Ruleset,
        matcher: &Matcher,
        policy: &Policy<'_>,
        disk: &'a Disk<'a>,
    ) -> Answer {
        let mut operands =
            self.site.invocation.map_or(&[][..], |invocation| invocation.reading.positionals);
        for &test in &rules[matcher.tests] {
            let holds = match (test, self.site.invocation, self.effect) {
                (Test::Verbs(verbs), Some(invocation), _) => {
                    after_verbs(rules, &rules[verbs], invocation, disk.rules, 0)?
                        .map(|count| operands = &operands[count..])
                        .is_some()
                }
                (Test::Operand(patterns), ..) => {
                    any(operands, |word| rules.try_fit(patterns, word.text))?
                }
                (Test::NoOperand(patterns), ..) => {
                    !any(operands, |word| rules.try_fit(patterns, word.text))?
                }
                (Test::HasOperands(wanted), ..) => operands.is_empty() != wanted,
                // An operand that stands as it was typed is not the feeder's.
                (Test::Fed(wanted), ..) => {
                    (self.site.fed && operands.iter().all(|word| word.written != word.text))
                        == wanted
                }
                (Test::Remote(wanted), ..) => self.site.remote == wanted,
                (Test::Statement(patterns), ..) => rules.try_fit(patterns, self.statement)?,
                (Test::NotStatement(patterns), ..) => !rules.try_fit(patterns, self.statement)?,
                (Test::Below { file, has, lacks }, ..) => {
                    self.is_below(rules, &rules[file], has, lacks, disk)?
                }
                (Test::Loss(_), ..) => true,
                (Test::Redirect(wanted), _, Some(effect)) => effect.redirect == wanted,
                (Test::Path(patterns), _, Some(effect)) => {
                    any(self.spellings(effect, disk), |path| rules.try_fit(patterns, path))?
                }
                (Test::NotPath(patterns), _, Some(effect)) => {
                    any(self.spellings(effect, disk).take(1), |path| {
                        rules.try_fit(patterns, path).map(|fits| !fits)
                    })?
                }
                (Test::Place(places), _, Some(effect)) => Place::ALL
                    .iter()
                    .any(|&place| places.contains(place) && is_in(place, effect, policy, disk)),
                (Test::Holds(names), _, Some(effect)) => {
                    effect.recursive
                        && !effect.site.remote
                        && holds_file(rules, names, effect.path, disk)?
                }
                (Test::Exists(wanted), _, Some(effect)) => {
                    let is_missing = !effect.site.remote
                        && hole::is_known(effect.path)
                        && matches!(disk.info(effect.path), Ok(None));
                    is_missing != wanted
                }
                (_, Some(invocation), _) => self.invocation_holds(rules, test, invocation)?,
                (Test::NotSegment(_) | Test::NoOption(_), None, _) => true,
                (_, None, _) => false,
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn invocation_holds(&self, rules: &Ruleset, test: Test, invocation: &Invocation<'a>) -> Answer {
        let Invocation { words, reading, .. } = invocation;
        let typed = path::file_name(words[0].text);
        let segment = || self.segment.get_or_init(|| segment(invocation));
        match test {
            Test::AnyOption(options) => {
                Ok(rules[options].iter().any(|option| reading.passes(rules, option)))
            }
            Test::NoOption(options) => {
                Ok(!rules[options].iter().any(|option| reading.passes(rules, option)))
            }
            Test::Written(patterns) => {
                // An option is the same option however it is quoted.
                any(&words[1..], |word| {
                    rules.try_fit(
                        patterns,
                        if word.text.starts_with('-') && hole::is_known(word.text) {
                            word.text
                        } else {
                            word.written
                        },
                    )
                })
            }
            Test::Command(patterns) => Ok(rules.try_fit(patterns, typed)?
                || typed != invocation.name && rules.try_fit(patterns, invocation.name)?),
            Test::Argument(patterns) => any(&words[1..], |word| rules.try_fit(patterns, word.text)),
            Test::Flag(patterns) => {
                any(words[1..].iter().take_while(|word| word.text != "--"), |word| {
                    is_flag(rules, patterns, word)
                })
            }
            Test::Segment(patterns) => rules.try_fit(patterns, segment()),
            Test::NotSegment(patterns) => rules.try_fit(patterns, segment()).map(|fits| !fits),
            _ => Ok(false),
        }
    }

    /// The effect's path as patterns see it: after symlinks are followed, and before.
    fn spellings(
        &self,
        effect: &Effect<'a>,
        disk: &'a Disk<'a>,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        let with_tilde = |path: &'a str, is_resolved: bool| {
            let named_home =
                if effect.site.remote { Some(REMOTE_HOME) } else { disk.world.variable("HOME") };
            // A changed path has been resolved, so it may be below the home directory's real path only.
            let real_home = || is_resolved.then(|| disk.home()).flatten();
            let rest =
                named_home.filter(|home| home.len() > 1).and_then(|home| path::below(path, home));
            match rest.or_else(|| {
                path::below(path, real_home().filter(|home| home.len() > 1 && !effect.site.remote)?)
            }) {
                Some("") => "~",
                Some(rest) => disk.child("~", rest),
                None => path,
            }
        };
        let both = || {
            let is_link = effect.kind == EffectKind::Search
                && !effect.site.remote
                && disk.is_link_now(effect.path);
            let real =
                is_link.then(|| disk.real(effect.path, true).ok()).flatten().unwrap_or(effect.path);
            let is_resolved = effect.kind.changes_files() || real != effect.spelled;
            [
                Some(with_tilde(real, is_resolved)),
                (effect.spelled != real).then(|| with_tilde(effect.spelled, is_resolved)),
            ]
        };
        (*self.spellings.get_or_init(both)).into_iter().flatten()
    }

    fn is_below(
        &self,
        rules: &Ruleset,
        file: &str,
        has: Patterns,
        lacks: Patterns,
        disk: &'a Disk<'a>,
    ) -> Answer {
        let chosen =
            self.site.invocation.and_then(|invocation| invocation.reading.value("directory"));
        let cwd = chosen.map_or(self.site.cwd, |directory| {
            path::join(self.site.cwd, directory.text, disk.arena)
        });
        let start = self.effect.map_or(cwd, |effect| effect.path);
        let folders = if self.site.remote { Vec::new() } else { disk.members(start, Walk::Always) };
        any(folders.iter().filter(|folder| hole::is_known(folder.text)), |folder| {
            let marker = path::ancestors(folder.text)
                .map(|above| disk.child(above, file))
                .find(|marker| disk.exists(marker));
            match marker {
                None => Ok(false),
                Some(_) if has.is_empty() && lacks.is_empty() => Ok(true),
                Some(marker) => {
                    let text = disk.read(marker, MAX_MARKER_BYTES).unwrap_or_default();
                    Ok((has.is_empty() || rules.try_fit(has, text)?)
                        && !rules.try_fit(lacks, text)?)
                }
            }
        })
    }
}

/// The cues of an invocation: each word that [`after_verbs`] would try as its first verb.
pub(super) fn cues(invocation: &Invocation<'_>, base: &Ruleset) -> Cues {
    let reading = &invocation.reading;
    let mut cues = Cues::INVOCATION;
    for (position, word) in reading.positionals.iter().enumerate().take(MAX_SKIPPED) {
        cues = cues.or(Cues::verb(word.text));
        if let Some(table) = reading.tables.get(position + 1) {
            cues = cues.or(Cues::verb(&base[table.name]));
        }
        if !word.may_be_value {
            break;
        }
    }
    cues
}

/// How many positionals `verbs` take up from `at` on, if they fit.
fn after_verbs(
    rules: &Ruleset,
    verbs: &[Patterns],
    invocation: &Invocation<'_>,
    base: &Ruleset,
    at: usize,
) -> Result<Option<usize>, Undecided> {
    let Some((&verb, rest)) = verbs.split_first() else { return Ok(Some(at)) };
    let reading = &invocation.reading;
    for (position, word) in reading.positionals.iter().enumerate().skip(at).take(MAX_SKIPPED) {
        let next = if verb.is_empty() {
            Some(position)
        } else {
            let canonical = reading
                .tables
                .get(position + 1)
                .map(|table| &base[table.name])
                .filter(|name| *name != word.text);
            any([word.text].into_iter().chain(canonical), |name| rules.try_fit(verb, name))?
                .then_some(position + 1)
        };
        if let Some(end) =
            next.map(|next| after_verbs(rules, rest, invocation, base, next)).transpose()?.flatten()
        {
            return Ok(Some(end));
        }
        if !verb.is_empty() && !word.may_be_value {
            break;
        }
    }
    Ok((verb.is_empty() && rest.is_empty()).then_some(at))
}

/// Whether a file with one of these names lies below `folder`, caches and build output aside.
fn holds_file<'a>(rules: &Ruleset, names: Patterns, folder: &'a str, disk: &Disk<'a>) -> Answer {
    let paths = &disk.rules.paths;
    let is_source = |path: &str| {
        ![paths.caches, paths.rebuildable]
            .iter()
            .any(|&output| disk.rules.fits(output, path::file_name(path)))
    };
    let mut pending = vec![folder];
    pending.retain(|folder| {
        path::ancestors(folder).take_while(|above| Some(*above) != disk.project()).all(is_source)
    });
    while let Some(folder) = pending.pop() {
        for (name, kind) in disk.entries(folder).unwrap_or_default() {
            match kind {
                FileKind::Directory => {
                    pending.extend(Some(disk.child(folder, name)).filter(|below| is_source(below)))
                }
                _ if rules.try_fit(names, name)? => return Ok(true),
                _ => {}
            }
        }
    }
    Ok(false)
}

/// A flag pattern is tried on the word, on its name before any `=`, and on each letter of a bundle.
fn is_flag(rules: &Ruleset, patterns: Patterns, word: &Word<'_>) -> Answer {
    let Some(letters) = word.text.strip_prefix('-') else { return Ok(false) };
    let name = word.text.split_once('=').map(|(name, _)| name);
    let bundled = letters
        .chars()
        .take_while(char::is_ascii_alphanumeric)
        .filter(|_| letters.len() > 1)
        .take(64);
    Ok(any([word.text].into_iter().chain(name), |flag| rules.try_fit(patterns, flag))?
        || any(bundled, |letter| rules.try_fit(patterns, &format!("-{letter}")))?)
}

/// One simple command as text. An argument that holds white space is prose or code, and is left out.
fn segment(invocation: &Invocation<'_>) -> String {
    let mut text = String::from(path::file_name(invocation.words[0].text));
    for word in &invocation.words[1..] {
        let is_phrase = word.text.is_empty() || word.text.contains(char::is_whitespace);
        text.extend([
            " ",
            if is_phrase {
                "\"\""
            } else if hole::is_known(word.text) {
                word.text
            } else {
                word.written
            },
        ]);
    }
    invocation
        .redirects
        .iter()
        .for_each(|(operator, target)| text.extend([" ", operator, " ", target]));
    text
}

fn is_in<'a>(place: Place, effect: &Effect<'a>, policy: &Policy<'_>, disk: &'a Disk<'a>) -> bool {
    let takes_tree = effect.recursive
        && effect.extent != Extent::Some
        && matches!(effect.kind, EffectKind::Delete | EffectKind::Move | EffectKind::Replace);
    match place {
        _ if effect.site.remote => place == Place::Remote,
        _ if !hole::is_known(effect.path) => place == Place::Unknown,
        Place::Guard => disk.guard_paths(&policy.guard_paths).iter().any(|&own| {
            let holds_it = || {
                takes_tree
                    && effect.extent == Extent::Itself
                    && path::is_within(own, effect.path)
                    && (effect.kind == EffectKind::Replace || disk.exists(own))
            };
            path::is_within(effect.path, own) || holds_it()
        }),
        Place::Protected => [effect.path, effect.spelled]
            .iter()
            .any(|path| policy.protects(path, takes_tree || effect.extent == Extent::Some)),
        // A path that is only read has not been resolved yet.
        _ => {
            disk.place(if effect.kind.changes_files() {
                effect.path
            } else {
                disk.real(effect.path, true).unwrap_or(effect.path)
            }) == place
        }
    }
}
