//! `getopts`, which decides the branches that a script takes for the options that it is given.

use super::variables::{Value, Values};
use super::{Evaluator, Status};
use crate::analysis::Word;
use crate::hole;

/// Holds `OPTIND` and the letters of that word which are still to be read. No script can name it.
const CLUSTER: &str = "getopts cluster";

/// What one call hands out.
struct Step<'a> {
    /// `None` ends the options.
    letter: Option<&'a str>,
    value: Value<'a>,
    next: i64,
    unread: &'a str,
}

impl<'a> Evaluator<'a> {
    pub(super) fn getopts(&mut self, arguments: &[Word<'a>]) -> Status {
        let [letters, name, given @ ..] = arguments else { return Status::Unknown };
        let words =
            if given.is_empty() { self.frame.arguments } else { Some(self.positionals(given)) };
        let Some(step) = words.and_then(|words| self.next_option(letters.text, words)) else {
            [name.text, "OPTIND"].into_iter().for_each(|name| self.assign_numbers(name));
            // A value may also be attached to its letter, as in `-osrc`.
            let texts = words.map_or(&[hole::ANY][..], |all| all.texts).iter().copied();
            let attached = texts.clone().filter_map(|text| text.strip_prefix('-')?.get(1..));
            let values = self.keep(texts.chain(attached.filter(|value| !value.is_empty())));
            self.spend_steps(values.len());
            let any = self.disk.choices.one_of(values);
            self.set("OPTARG", Value::Text(any));
            return Status::Unknown;
        };
        let next = &*self.arena.alloc_str(&step.next.to_string());
        let cluster = self.concat(&[next, " ", step.unread]);
        self.set(CLUSTER, Value::Text(cluster));
        self.set("OPTIND", Value::Text(next));
        self.set("OPTARG", step.value);
        self.set(name.text, Value::Text(step.letter.unwrap_or("?")));
        Some(step.letter.is_some()).into()
    }

    /// It changes with every option that is read.
    pub(super) fn getopts_position(&self) -> &'a str {
        self.text_of(CLUSTER)
    }

    /// `None` where the words are not known.
    fn next_option(&self, letters: &'a str, words: Values<'a>) -> Option<Step<'a>> {
        let index = self.lookup("OPTIND").map_or(Some(1), |_| self.number_in("OPTIND"))?.max(1);
        let word = |index: i64| match words.texts[..words.settled].get(index as usize - 1) {
            None => words.is_exact().then_some(None),
            found => Some(found.copied()),
        };
        let end = |next| Some(Step { letter: None, value: Value::Unset, next, unread: "" });
        let begun = match self.lookup(CLUSTER) {
            Some(Value::Text(cluster)) => {
                cluster.split_once(' ').filter(|_| hole::is_known(cluster))?
            }
            _ => ("", ""),
        };
        let unread = match word(index)? {
            _ if !begun.1.is_empty() => (begun.0.parse() == Ok(index)).then_some(begun.1)?,
            None => return (index as usize <= words.settled + 1).then(|| end(index))?,
            Some("--") => return end(index + 1),
            Some(word) if word.starts_with(|first: char| first < ' ') => return None,
            Some(word) => match word.strip_prefix('-') {
                None | Some("") => return end(index),
                Some(unread) => unread,
            },
        };
        let (letter, unread) = unread.split_at_checked(1)?;
        if !hole::is_known(letters) || !hole::is_known(letter) {
            return None;
        }
        let next = if unread.is_empty() { index + 1 } else { index };
        // A leading colon asks for the letter that was wrong, in the place of a message.
        let is_silent = letters.starts_with(':');
        let wrong = |silent| match is_silent {
            true => Some(Step { letter: Some(silent), value: Value::Text(letter), next, unread }),
            false => Some(Step { letter: Some("?"), value: Value::Unset, next, unread }),
        };
        let Some((_, after)) = letters.split_once(letter).filter(|_| letter != ":") else {
            return wrong("?");
        };
        let (value, next, unread) = match (after.starts_with(':'), unread) {
            (false, _) => (Value::Unset, next, unread),
            (true, "") => match word(index + 1)? {
                Some(value) => (Value::Text(value), index + 2, ""),
                None => return wrong(":"),
            },
            (true, attached) => (Value::Text(attached), index + 1, ""),
        };
        Some(Step { letter: Some(letter), value, next, unread })
    }
}
