//! Values that stand for any one of a set: the ends of two branches, a glob, what `find` prints.
//!
//! A value holds only the set's number, as a [hole](crate::hole). The members are
//! worked out when an effect needs them, so `find … | xargs grep` never walks a tree.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use crate::disk::{Member, Search};
use crate::hole::{self, CHOICE_END, CHOICE_START};

/// A value with more alternatives than this is unknown.
const MAX_ALTERNATIVES: usize = 64;
/// The most text that is put together to list the alternatives of one value.
const MAX_LISTED_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy)]
pub enum Choice<'a> {
    OneOf(&'a [&'a str]),
    Glob {
        cwd: &'a str,
        pattern: &'a str,
        dotfiles: bool,
    },
    Found(&'a Search<'a>),
    /// A set that is narrowed to one of its members for a while.
    Member(Member<'a>),
    /// What a function makes of each member of another value.
    Mapped {
        of: &'a str,
        map: &'a dyn Fn(&'a str) -> &'a str,
    },
    /// The members of another value that a regex matches, or unless `matching`, that it does not.
    Filtered {
        of: &'a str,
        regex: &'a str,
        matching: bool,
    },
    /// What the file at this path held before the command.
    Content(&'a str),
}

pub struct Choices<'a> {
    arena: &'a Bump,
    /// The arena frees it. A destructor would keep a choice from borrowing the disk that holds it.
    sets: ManuallyDrop<RefCell<ArenaVec<'a, Choice<'a>>>>,
}

/// A value cut around one of its choices.
pub struct Cut<'a> {
    pub before: &'a str,
    pub marker: &'a str,
    pub choice: Choice<'a>,
    pub after: &'a str,
}

impl<'a> Choices<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, sets: ManuallyDrop::new(RefCell::new(ArenaVec::new_in(arena))) }
    }

    pub fn is_empty(&self) -> bool {
        self.sets.borrow().is_empty()
    }

    /// The value that stands for `choice`.
    pub fn add(&self, choice: Choice<'a>) -> &'a str {
        let mut sets = self.sets.borrow_mut();
        sets.push(choice);
        let mut marker = bumpalo::collections::String::with_capacity_in(8, self.arena);
        marker.push(CHOICE_START);
        marker.push_str(itoa::Buffer::new().format(sets.len() - 1));
        marker.push(CHOICE_END);
        marker.into_bump_str()
    }

    /// The choices in `value`, from left to right.
    #[inline]
    pub fn cuts(&self, value: &'a str) -> impl Iterator<Item = Cut<'a>> {
        let mut from = if self.is_empty() || hole::is_known(value) { value.len() } else { 0 };
        std::iter::from_fn(move || {
            while from < value.len() {
                from += 1;
                if value.as_bytes()[from - 1] == CHOICE_START as u8
                    && let cut @ Some(_) = self.cut_at(value, from - 1)
                {
                    return cut;
                }
            }
            None
        })
    }

    /// Cuts `value` around the marker that opens at `start`, unless that is a stray character.
    fn cut_at(&self, value: &'a str, start: usize) -> Option<Cut<'a>> {
        let (before, rest) = value.split_at(start);
        let digits = rest[1..].bytes().take_while(u8::is_ascii_digit).count();
        let after = rest[1 + digits..].strip_prefix(CHOICE_END)?;
        let choice = *self.sets.borrow().get(rest[1..][..digits].parse::<usize>().ok()?)?;
        Some(Cut { before, marker: &rest[..digits + 2], choice, after })
    }

    /// The choice that is the whole of `value`.
    pub fn only(&self, value: &'a str) -> Option<Choice<'a>> {
        let cut = value.starts_with(CHOICE_START).then(|| self.cut_at(value, 0)).flatten()?;
        (cut.marker.len() == value.len()).then_some(cut.choice)
    }

    /// Whether `value` stands for the paths that a glob or a search finds.
    pub fn is_list(&self, value: &'a str) -> bool {
        matches!(
            self.only(value),
            Some(Choice::Found(_) | Choice::Glob { .. } | Choice::Filtered { .. })
        )
    }

    /// Makes `marker`, and so every value that was made from it, stand for `choice`.
    pub fn replace(&self, marker: &str, choice: Choice<'a>) {
        if let Ok(number) = marker.trim_matches([CHOICE_START, CHOICE_END]).parse::<usize>() {
            self.sets.borrow_mut()[number] = choice;
        }
    }

    /// The marker of the set that all the choices in `values` are made from, if there is just one.
    pub fn deciding(&self, values: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let mut pending: Vec<_> = values.into_iter().flat_map(|value| self.cuts(value)).collect();
        let mut found = None;
        for _ in 0..MAX_ALTERNATIVES {
            let Some(cut) = pending.pop() else { return found };
            match cut.choice {
                Choice::Mapped { of, .. } => pending.extend(self.cuts(of)),
                Choice::Content(_) => break,
                _ if *found.get_or_insert(cut.marker) != cut.marker => break,
                _ => {}
            }
        }
        None
    }

    /// Any one of `values`, however many there are.
    pub fn one_of(&self, values: &[&'a str]) -> &'a str {
        match values {
            [] => "",
            [first, rest @ ..] if rest.iter().all(|other| other == first) => first,
            _ => self.add(Choice::OneOf(self.arena.alloc_slice_copy(values))),
        }
    }

    /// Either value. The result is a choice of its own, since it need not go the way that `first` does.
    pub fn either(&self, first: &'a str, second: &'a str) -> &'a str {
        if first == second {
            return first;
        }
        let mut all = self.listed(&first).to_vec();
        for alternative in self.listed(&second) {
            if !all.contains(alternative) {
                all.push(alternative);
            }
        }
        if all.len() > MAX_ALTERNATIVES { hole::ANY } else { self.one_of(&all) }
    }

    /// Whether `second` adds nothing to `first`, which is how a loop is seen to settle.
    pub fn covers(&self, first: &'a str, second: &'a str) -> bool {
        let all = self.listed(&first);
        first == second
            || all.contains(&hole::ANY)
            || self.listed(&second).iter().all(|one| all.contains(one))
    }

    fn listed<'v>(&self, value: &'v &'a str) -> &'v [&'a str] {
        match self.only(value) {
            Some(Choice::OneOf(all)) if all.len() <= MAX_ALTERNATIVES => all,
            _ => std::slice::from_ref(value),
        }
    }

    /// The marker and the alternatives of the first plain choice in `value`.
    pub fn first_one_of(&self, value: &'a str) -> Option<(&'a str, &'a [&'a str])> {
        self.cuts(value).find_map(|cut| match cut.choice {
            Choice::OneOf(all) => Some((cut.marker, all)),
            _ => None,
        })
    }

    /// What `value` is for each way that its plain choices go, or `value` itself if that is too much to list.
    pub fn alternatives(&self, value: &'a str) -> Vec<&'a str> {
        let (mut done, mut pending) = (Vec::new(), vec![value]);
        let mut bytes = 0;
        while let Some(next) = pending.pop() {
            let Some((marker, all)) = self.first_one_of(next) else {
                done.extend((!done.contains(&next)).then_some(next));
                continue;
            };
            let repeats = next.matches(marker).count();
            for one in all.iter().rev() {
                bytes += next.len() + repeats * one.len() + size_of::<&str>();
                if bytes > MAX_LISTED_BYTES || done.len() + pending.len() >= MAX_ALTERNATIVES {
                    return vec![value];
                }
                pending.push(if next == marker {
                    one
                } else {
                    self.arena.alloc_str(&next.replace(marker, one))
                });
            }
        }
        done
    }

    /// Applies `map` to a value now, or to each of its members once they are needed.
    pub fn map(&self, value: &'a str, map: impl Fn(&'a str) -> &'a str + Copy + 'a) -> &'a str {
        if self.cuts(value).next().is_none() {
            return map(value);
        }
        let all = self.alternatives(value);
        if all.iter().any(|one| one.contains(CHOICE_START)) {
            return self.add(Choice::Mapped { of: value, map: self.arena.alloc(map) });
        }
        self.one_of(&all.into_iter().map(map).collect::<Vec<_>>())
    }
}
