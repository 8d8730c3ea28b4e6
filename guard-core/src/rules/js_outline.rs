//! Finds the fixed words in a translated regex.
//!
//! Every hook call does this for every regex of every layer, so it works on the
//! text and builds no tree. Whatever it does not know may match anything.

use super::js_syntax::quantifier_length;

/// The most fixed words that stand in for one regex.
const MAX_WORDS: usize = 32;
/// These stand for `^` and `$` in a word. The translation leaves no control character bare.
const START: char = '\u{1}';
const END: char = '\u{2}';

enum Atom<'a> {
    Text(&'a str),
    Anchor(char),
    /// A `.`, which the translation only leaves where it matches line ends too.
    Any,
    Group {
        inside: &'a str,
        ignores_case: bool,
    },
    /// The `|` between two branches.
    Or,
    Other,
}

/// Each atom with its quantifier, and a last [`Atom::Or`] to end the last branch.
fn terms(mut rest: &str) -> impl Iterator<Item = (Atom<'_>, &str)> {
    let mut has_ended = false;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return (!std::mem::replace(&mut has_ended, true)).then_some((Atom::Or, ""));
        }
        let (atom, length) = atom(rest);
        let after = &rest[length..];
        let (quantifier, after) = after.split_at(quantifier_length(after));
        rest = after.strip_prefix('?').unwrap_or(after);
        Some((atom, quantifier))
    })
}

/// The atom that `text` starts with, and its length.
fn atom(text: &str) -> (Atom<'_>, usize) {
    match text.as_bytes() {
        [b'|', ..] => (Atom::Or, 1),
        [b'^', ..] => (Atom::Anchor(START), 1),
        [b'$', ..] => (Atom::Anchor(END), 1),
        [b'.', ..] => (Atom::Any, 1),
        [b'\\', b'x', ..] => (Atom::Other, 4),
        [b'\\', letter, ..] if letter.is_ascii_alphabetic() => (Atom::Other, 2),
        [b'\\', ..] => (Atom::Text(&text[1..2]), 2),
        [b'[', ..] => (Atom::Other, enclosed_length(text)),
        [b'(', ..] => {
            let length = enclosed_length(text);
            (group(&text[1..length - 1]), length)
        }
        bytes => {
            let is_special = |byte: &u8| {
                matches!(
                    byte,
                    b'|' | b'^' | b'$' | b'.' | b'\\' | b'[' | b'(' | b'*' | b'+' | b'?' | b'{'
                )
            };
            let mut length =
                bytes.iter().skip(1).position(is_special).map_or(text.len(), |at| at + 1);
            // A quantifier takes only the last character, so that one is an atom of its own.
            let last = text.floor_char_boundary(length - 1);
            if last > 0 && quantifier_length(&text[length..]) > 0 {
                length = last;
            }
            (Atom::Text(&text[..length]), length)
        }
    }
}

fn group(content: &str) -> Atom<'_> {
    let (inside, ignores_case) = match content.as_bytes() {
        [b'?', b's'] => ("", false),
        [b'?', b':', ..] => (&content[2..], false),
        [b'?', flag @ (b's' | b'i'), b':', ..] => (&content[3..], *flag == b'i'),
        [b'?', ..] => return Atom::Other,
        _ => (content, false),
    };
    Atom::Group { inside, ignores_case }
}

/// The length of the group or class that `text` starts with.
fn enclosed_length(text: &str) -> usize {
    let (mut depth, mut in_class, mut is_escaped) = (0, false, false);
    let closes = |byte| {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = true,
            b'[' | b']' => in_class = byte == b'[',
            b'(' if !in_class => depth += 1,
            b')' if !in_class => depth -= 1,
            _ => {}
        }
        depth == 0 && !in_class
    };
    text.bytes().position(closes).map_or(text.len(), |at| at + 1)
}

/// Wildcard patterns that match exactly what the regex does, if a few do.
pub(super) fn wildcards(source: &str) -> Option<Vec<String>> {
    let anchor = |word: String| {
        let (open, word) = word.strip_prefix(START).map_or(("*", &*word), |rest| ("", rest));
        let (word, close) = word.strip_suffix(END).map_or((word, "*"), |rest| (rest, ""));
        (!word.contains([START, END])).then(|| [open, word, close].concat())
    };
    words(source)?.into_iter().map(anchor).collect()
}

fn words(source: &str) -> Option<Vec<String>> {
    // The words of the current branch start at `first`.
    let (mut all, mut first) = (vec![String::new()], 0);
    for (atom, quantifier) in terms(source) {
        let mut append = |text: &str| all[first..].iter_mut().for_each(|word| word.push_str(text));
        let mut tails = match (atom, quantifier) {
            (Atom::Or, _) => {
                first = all.len();
                all.push(String::new());
                continue;
            }
            (Atom::Text("*"), _) => return None,
            (Atom::Text(text), "") => {
                append(text);
                continue;
            }
            (Atom::Anchor(mark), _) => {
                append(mark.encode_utf8(&mut [0; 4]));
                continue;
            }
            (Atom::Any, "*") => vec!["*".into()],
            (Atom::Text(text), "?") => vec![text.into()],
            (Atom::Group { inside, ignores_case: false }, "" | "?") => words(inside)?,
            _ => return None,
        };
        tails.extend((quantifier == "?").then(String::new));
        let heads = all.split_off(first);
        if first + heads.len() * tails.len() > MAX_WORDS {
            return None;
        }
        all.extend(
            heads.iter().flat_map(|head| tails.iter().map(move |tail| [&**head, tail].concat())),
        );
    }
    all.pop();
    (all.len() <= MAX_WORDS).then_some(all)
}

/// Groups of words. A match needs one word of every group, in some letter case.
///
/// They stand in one string, each word ended by [`END_OF_WORD`] and each group by [`END_OF_GROUP`].
#[derive(Debug)]
pub(super) struct Needles(String);

const END_OF_WORD: u8 = b'\t';
const END_OF_GROUP: u8 = b'\n';

impl Needles {
    pub(super) fn of(source: &str) -> Self {
        let mut groups = String::with_capacity(source.len() + 2);
        add_needles(source, &mut groups);
        Self(groups)
    }

    pub(super) fn occur_in(&self, text: &str) -> bool {
        let occurs = |word: &[u8]| {
            let is_word = |window: &[u8]| {
                window[0].eq_ignore_ascii_case(&word[0]) && window.eq_ignore_ascii_case(word)
            };
            text.as_bytes().windows(word.len()).any(is_word)
        };
        pieces(self.0.as_bytes(), END_OF_GROUP).all(|group| pieces(group, END_OF_WORD).any(occurs))
    }
}

fn pieces(bytes: &[u8], end: u8) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(move |&byte| byte == end).map(|piece| &piece[..piece.len() - 1])
}

fn add_needles(source: &str, groups: &mut String) {
    let start = groups.len();
    // The best group of each branch so far, as one group; `None` once a branch has none.
    let mut either = Some(String::new());
    let mut is_only_branch = true;
    let mut terms = terms(source).peekable();
    while let Some((atom, quantifier)) = terms.next() {
        let is_needed = matches!(quantifier.as_bytes(), [] | [b'+'] | [b'{', b'1'..=b'9', ..]);
        if let (Atom::Text(text), true) = (&atom, is_needed) {
            groups.push_str(text);
            if quantifier.is_empty() {
                continue;
            }
        }
        if groups.as_bytes().last().is_some_and(|&last| last != END_OF_GROUP) {
            groups.push(END_OF_WORD.into());
            groups.push(END_OF_GROUP.into());
        }
        match atom {
            Atom::Group { inside, .. } if is_needed => add_needles(inside, groups),
            Atom::Or if is_only_branch && terms.peek().is_none() => return,
            Atom::Or => {
                let shortest =
                    |group: &&str| pieces(group.as_bytes(), END_OF_WORD).map(<[u8]>::len).min();
                let best =
                    groups[start..].split_terminator(char::from(END_OF_GROUP)).max_by_key(shortest);
                either = either.zip(best).map(|(all, best)| all + best);
                groups.truncate(start);
                is_only_branch = false;
            }
            _ => {}
        }
    }
    if let Some(words) = either {
        groups.push_str(&words);
        groups.push(END_OF_GROUP.into());
    }
}
