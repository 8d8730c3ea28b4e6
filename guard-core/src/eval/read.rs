//! `read` and `mapfile`. How much of the input is used up is not followed, so `read` gets any of its lines.

use super::Evaluator;
use super::fields::BLANKS;
use super::variables::Value;
use crate::analysis::Word;
use crate::choice::Choice;
use crate::hole;

#[derive(Default)]
struct Options<'a> {
    names: Vec<&'a str>,
    delimiter: Option<char>,
    into_array: bool,
    is_raw: bool,
    drops_delimiter: bool,
    /// It reads another descriptor, or only a part of the input.
    is_unknown: bool,
}

impl<'a> Options<'a> {
    fn new(arguments: &[Word<'a>], whole_file: bool) -> Self {
        let mut options = Self::default();
        let takes_value = if whole_file { "dnOsuCc" } else { "adinNptu" };
        let mut words = arguments.iter().map(|word| word.text);
        while let Some(word) = words.next() {
            let Some(letters) = word.strip_prefix('-') else {
                options.names.push(word);
                continue;
            };
            let (flags, rest) = letters.split_at(
                letters.find(|letter| takes_value.contains(letter)).unwrap_or(letters.len()),
            );
            options.is_raw |= flags.contains('r');
            options.drops_delimiter |= flags.contains('t');
            let Some((letter, attached)) = rest.split_at_checked(1) else { continue };
            let value =
                if attached.is_empty() { words.next().unwrap_or_default() } else { attached };
            match letter {
                "a" => (options.into_array, options.names) = (true, vec![value]),
                "d" if hole::is_known(value)
                    && !value.starts_with(|first: char| first.is_ascii_digit()) =>
                {
                    options.delimiter = Some(value.chars().next().unwrap_or('\0'))
                }
                "p" | "t" => {}
                _ => options.is_unknown = true,
            }
        }
        options
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn mapfile(&mut self, arguments: &[Word<'a>]) {
        let options = Options::new(arguments, true);
        let (mut elements, ordered) = self.records(&options);
        if !options.drops_delimiter && options.delimiter != Some('\0') {
            let end = &*self.arena.alloc_str(&options.delimiter.unwrap_or('\n').to_string());
            elements =
                self.arena.alloc_slice_fill_iter(elements.iter().map(|line| {
                    if hole::is_known(line) { self.concat(&[line, end]) } else { *line }
                }));
        }
        self.set(options.names.first().unwrap_or(&"MAPFILE"), Value::Array { elements, ordered });
    }

    pub(super) fn read(&mut self, arguments: &[Word<'a>]) {
        let options = Options::new(arguments, false);
        let (records, is_exact) = self.records(&options);
        let separators = if options.names.is_empty() { Some("") } else { self.separators() };
        let mut lines = Vec::new();
        for record in records {
            lines.extend(self.disk.choices.alternatives(record).into_iter().map(|line| {
                let has_escapes = !options.is_raw && line.contains('\\');
                if has_escapes || separators.is_none() { hole::ANY } else { line }
            }));
        }
        let mut lines: Vec<_> =
            lines.into_iter().map(|line| Line::new(line, separators.unwrap_or(""))).collect();
        if let (true, [name, ..]) = (options.into_array, &options.names[..]) {
            let ordered = is_exact && matches!(lines[..], [only] if hole::is_known(only.rest));

            let elements = self.keep(lines.into_iter().flat_map(Line::fields));
            self.spend_steps(elements.len());
            return self.set(name, Value::Array { elements, ordered });
        }
        let names = if options.names.is_empty() { &["REPLY"] } else { &options.names[..] };
        for (position, name) in names.iter().enumerate() {
            let take = if position + 1 == names.len() { Line::remainder } else { Line::field };
            if self.spend_steps(lines.len()) {
                let fields: Vec<_> =
                    lines.iter_mut().map(take).map(|field| self.without_gap(field)).collect();
                self.assign_text(name, self.disk.choices.one_of(&fields));
            }
        }
    }

    /// An unknown end may be nothing, and then the blanks before it are trimmed too.
    fn without_gap(&mut self, field: &'a str) -> &'a str {
        match field.strip_suffix(hole::ANY) {
            Some(known) if known.trim_end().len() < known.len() => {
                self.concat(&[known.trim_end(), hole::ANY])
            }
            _ => field,
        }
    }

    /// The lines of the input, and whether they are exactly these, in this order.
    fn records(&mut self, options: &Options<'a>) -> (&'a [&'a str], bool) {
        if options.is_unknown || self.stdin.is_empty() {
            return (&[hole::ANY], false);
        }
        let delimiter = options.delimiter.unwrap_or('\n');
        let inputs = self.disk.choices.alternatives(self.stdin);
        let lines = || inputs.iter().flat_map(|input| input.split_terminator(delimiter));
        if !self.spend_bytes(inputs.iter().map(|input| input.len()).sum())
            || !self.spend_steps(lines().count())
        {
            return (&[hole::ANY], false);
        }
        if inputs.iter().all(|input| hole::is_known(input)) {
            return (self.keep(lines()), inputs.len() == 1);
        }
        // What a search prints stands as one line, whatever ends its names.
        let is_search =
            self.disk.choices.cuts(self.stdin).any(|cut| !matches!(cut.choice, Choice::OneOf(_)));
        let is_end = |next| next == delimiter || is_search && matches!(next, '\n' | '\0');
        let items = self.items(self.stdin, is_end);
        // Unknown output before a line may be whole lines of its own.
        let unknown = items.iter().any(|item| item.starts_with(hole::ANY)).then_some(hole::ANY);
        (self.keep(items.iter().copied().chain(unknown)), false)
    }
}

/// What `read` has not yet handed out of one line.
#[derive(Clone, Copy)]
struct Line<'a> {
    rest: &'a str,
    separators: &'a str,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, separators: &'a str) -> Self {
        let line = Self { rest: text, separators };
        Self { rest: text.trim_matches(|next| line.is_blank(next)), ..line }
    }

    fn is_blank(self, next: char) -> bool {
        BLANKS.contains(next) && self.separators.contains(next)
    }

    fn field(&mut self) -> &'a str {
        let line = *self;
        let end = line.rest.find(|next| line.separators.contains(next)).unwrap_or(line.rest.len());
        let (field, after) = line.rest.split_at(end);
        let after = after.trim_start_matches(|next| line.is_blank(next));
        let after = after.strip_prefix(|next| line.separators.contains(next)).unwrap_or(after);
        self.rest = after.trim_start_matches(|next| line.is_blank(next));
        if hole::is_known(field) || field == hole::NAME || line.separators.is_empty() {
            return field;
        }
        // Any number of fields may hide in the hole.
        self.rest = hole::ANY;
        if hole::is_unbounded(field) { hole::ANY } else { field }
    }

    fn fields(mut self) -> impl Iterator<Item = &'a str> {
        std::iter::from_fn(move || match self.rest {
            "" => None,
            hole::ANY => Some(std::mem::take(&mut self.rest)),
            _ => Some(self.field()),
        })
    }

    /// The last variable gets the rest, less a separator that only ends its one field.
    fn remainder(&mut self) -> &'a str {
        let rest = self.rest;
        let field = self.field();
        if self.rest.is_empty() && hole::is_known(rest) { field } else { rest }
    }
}
