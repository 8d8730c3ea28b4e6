//! Collects nodes into an arena slice.
//!
//! Most of the tree's slices hold no item or one, and those take exactly that much
//! room. Longer ones double, so the room they leave behind stays in proportion.

use bumpalo::Bump;
use bumpalo::collections::Vec;

pub struct Sequence<'a, T> {
    arena: &'a Bump,
    items: Items<'a, T>,
}

enum Items<'a, T> {
    Few(&'a [T]),
    Many(Vec<'a, T>),
}

impl<'a, T: Copy> Sequence<'a, T> {
    #[inline]
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, items: Items::Few(&[]) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, item: T) {
        match &mut self.items {
            Items::Few([]) => self.items = Items::Few(std::slice::from_ref(self.arena.alloc(item))),
            Items::Few([first, ..]) => self.items = Items::Many(pair(first, item, self.arena)),
            Items::Many(many) => many.push(item),
        }
    }

    pub fn extend(&mut self, items: &[T]) {
        items.iter().for_each(|item| self.push(*item));
    }

    #[inline]
    pub fn as_slice(&self) -> &[T] {
        match &self.items {
            Items::Few(few) => few,
            Items::Many(many) => many,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self.items, Items::Few([]))
    }

    #[inline]
    pub fn finish(self) -> &'a [T] {
        match self.items {
            Items::Few(few) => few,
            Items::Many(many) => many.into_bump_slice(),
        }
    }
}

fn pair<'a, T: Copy>(first: &T, second: T, arena: &'a Bump) -> Vec<'a, T> {
    let mut many = Vec::with_capacity_in(4, arena);
    many.push(*first);
    many.push(second);
    many
}
