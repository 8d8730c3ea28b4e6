//! Lowers the tables that say how to read a language, sorted so that the reader can bisect them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Lowered, Lowering, Mistake};
use crate::rules::keywords::{Clause, Escapes, Position, Role, Set, Span};
use crate::rules::model::{Argument, Callable, Does, Language, Recursive, Slot, SpanForm, Word};
use crate::rules::source::{CallSpec, LanguageSpec, RecursiveSpec, SpanSpec};
use crate::rules::tables::Run;

impl Lowering<'_> {
    pub(super) fn language(&mut self, spec: &LanguageSpec) -> Lowered<()> {
        if spec.dialects.len() > 8 {
            return Err(Mistake::new("dialects", "a language has at most 8 dialects"));
        }
        let mut spans = Vec::new();
        for span in &spec.spans {
            spans.extend(self.span_forms(span, &spec.dialects)?);
        }
        let mut calls = Vec::new();
        for call in &spec.calls {
            calls.extend(self.callables(call)?);
        }
        let words = self.vocabulary(spec);

        let rules = &mut self.ruleset;
        let first_byte = |form: &SpanForm| rules.bytes(form.open)[0].to_ascii_lowercase();
        spans.sort_by_key(|form| (first_byte(form), Reverse(rules[form.open].len())));
        let openers = spans.iter().fold(0, |bits, form| bits | 1 << first_byte(form));
        calls.sort_by_key(|call| (rules[call.name].len(), &rules[call.name]));

        let redirecting = [Role::Print, Role::Input].map(|role| spec.words.get(&role));
        let triggers: BTreeSet<(usize, String)> =
            (calls.iter().filter(|call| call.does.is_reported()))
                .map(|call| &rules[call.name])
                .chain(redirecting.into_iter().flatten().flat_map(|words| words.split_whitespace()))
                .filter_map(|name| name.rsplit(' ').next())
                .map(|word| (word.len(), word.to_owned()))
                .collect();
        let (triggers, symbols): (Vec<_>, Vec<_>) = (triggers.into_iter().map(|(_, word)| word))
            .partition(|word| {
                word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            });
        let running = spec.spans.iter().filter(|span| span.is == Some(Span::Command));
        let marks = running.flat_map(|span| span.open.iter()).chain(&symbols);

        let language = Language {
            name: rules.add_text(&spec.name),
            extensions: rules.add_texts(spec.extensions.iter()),
            habits: Set::of(&spec.habits),
            sigils: rules.add_text(&spec.sigils),
            topic: rules.add_text(&spec.topic),
            directory_options: rules.add_texts(spec.directory_options.split_whitespace()),
            shell_options: rules.add_texts(spec.shell_options.split_whitespace()),
            input_options: rules.add_texts(spec.input_options.split_whitespace()),
            dialects: spec.dialects.len().max(1) as u8,
            words,
            spans: rules.add(spans),
            openers,
            calls: rules.add(calls),
            triggers: rules.add_texts(triggers),
            marks: rules.add_texts(marks),
        };
        rules.add(vec![language]);
        Ok(())
    }

    fn vocabulary(&mut self, spec: &LanguageSpec) -> Run<Word> {
        let mut meanings = BTreeMap::<(usize, &str), (Vec<Role>, Vec<Clause>)>::new();
        for (&role, words) in &spec.words {
            for word in words.split_whitespace() {
                meanings.entry((word.len(), word)).or_default().0.push(role);
            }
        }
        for (&clause, words) in &spec.clauses {
            for word in words.iter() {
                meanings.entry((word.len(), word)).or_default().1.push(clause);
            }
        }
        let words = meanings.into_iter().map(|((_, text), (roles, clauses))| Word {
            text: self.ruleset.add_text(text),
            roles: Set::of(&roles),
            clauses: Set::of(&clauses),
        });
        let words: Vec<_> = words.collect();
        self.ruleset.add(words)
    }

    fn span_forms(&mut self, spec: &SpanSpec, known: &[String]) -> Lowered<Vec<SpanForm>> {
        let mut dialects = if spec.dialects.is_empty() { u8::MAX } else { 0 };
        for name in spec.dialects.iter() {
            let position = known.iter().position(|dialect| dialect == name);
            dialects |= 1
                << position
                    .ok_or_else(|| Mistake::new(name, format!("unknown dialect `{name}`")))?;
        }
        let interpolates = self.ruleset.add_texts(spec.interpolates.split_whitespace());
        let prefixes = if spec.prefixes.is_empty() { &[String::new()] } else { &*spec.prefixes };
        let mut forms = Vec::new();
        for opener in spec.open.iter() {
            let close = self.ruleset.add_text(spec.close.as_ref().unwrap_or(opener));
            for prefix in prefixes {
                let open = format!("{prefix}{opener}");
                if open.is_empty() || !open.is_ascii() {
                    return Err(Mistake::new("open", "an opener is one or more ASCII characters"));
                }
                forms.push(SpanForm {
                    is: spec.is.unwrap_or(Span::Text),
                    open: self.ruleset.add_text(&open),
                    close,
                    escapes: spec.escapes.unwrap_or(Escapes::None),
                    interpolates,
                    at: spec.at.unwrap_or(Position::Anywhere),
                    one_line: spec.one_line,
                    nests: spec.nests,
                    dialects,
                });
            }
        }
        Ok(forms)
    }

    fn callables(&mut self, spec: &CallSpec) -> Lowered<Vec<Callable>> {
        let does = match (spec.does, spec.effect) {
            (Some(operation), None) => Does::Operation(operation),
            (None, Some(kind)) => Does::Effect(kind),
            _ => return Err(Mistake::new(&spec.name, "a call needs either `does` or `effect`")),
        };
        let of = self.call_argument(spec.of.as_deref().unwrap_or("0"));
        let with = self.call_argument(&spec.with);
        let recursive = match &spec.recursive {
            None | Some(RecursiveSpec::Always(false)) => Recursive::Never,
            Some(RecursiveSpec::Always(true)) => Recursive::Always,
            Some(RecursiveSpec::With(option)) => Recursive::With(self.ruleset.add_text(option)),
        };
        let text = self.ruleset.add_text(&spec.text);
        let (property, path) = (spec.property, spec.path);
        let mut calls = Vec::new();
        for written in spec.name.split(',').map(str::trim) {
            let (owners, names) = written.rsplit_once('.').unwrap_or(("", written));
            let owners = spellings(owners);
            let owners: Vec<_> = owners.iter().map(|owner| self.ruleset.add_text(owner)).collect();
            for name in names.split('|') {
                let name = self.ruleset.add_text(name);
                let call = |&owner| Callable {
                    owner,
                    name,
                    does,
                    of,
                    with,
                    recursive,
                    text,
                    property,
                    path,
                };
                calls.extend(owners.iter().map(call));
            }
        }
        Ok(calls)
    }

    fn call_argument(&mut self, written: &str) -> Argument {
        let mut words = written.split_whitespace().peekable();
        let slot = words.peek().and_then(|&first| match first {
            "self" => Some(Slot::Receiver),
            "last" => Some(Slot::Last),
            "self.." => Some(Slot::All),
            _ => match first.strip_suffix("..") {
                Some(start) => start.parse().ok().map(Slot::From),
                None => first.parse().ok().map(Slot::At),
            },
        });
        let keywords = self.ruleset.add_texts(words.skip(usize::from(slot.is_some())));
        Argument { slot: slot.unwrap_or(Slot::None), keywords }
    }
}

/// `a|b.c` as `a.c` and `b.c`.
fn spellings(dotted: &str) -> Vec<String> {
    match dotted.split_once('.') {
        None => dotted.split('|').map(String::from).collect(),
        Some((heads, tail)) => {
            let tails = spellings(tail);
            let under = |head| tails.iter().map(move |tail| format!("{head}.{tail}"));
            heads.split('|').flat_map(under).collect()
        }
    }
}
