//! `tar`, whose first word may be a bundle of options with no dash, and whose members lie below `-C`.
//!
//! What an archive holds is not known, so only the members that are named count as replaced.

use crate::analysis::{Invocation, Word};
use crate::eval::Evaluator;
use crate::eval::effects::Touch;
use crate::options::Reading;
use crate::rules::keywords::EffectKind;
use crate::rules::model::{Program, Spelling, Takes};
use crate::{hole, path, text};

impl<'a> Evaluator<'a> {
    pub(super) fn tar(&mut self, invocation: &'a Invocation<'a>) {
        let table = invocation.reading.table();
        let arguments = self.with_dashes(table, &invocation.words[1..]);
        let reading = &Reading::new(self.rules, table, arguments, self.arena);
        self.run_own_payloads(self.arena.alloc(Invocation { reading: *reading, ..*invocation }));
        let archive = reading.value("file").filter(|file| file.text != "-");
        let (directory, is_packing) = (reading.value("directory"), reading.has("create"));
        if let Some(archive) = archive.filter(|_| is_packing) {
            // In `tar czf notes.txt src` the archive's name has been forgotten.
            let name = path::file_name(archive.text);
            let is_other_file = archive.glob.is_some()
                || hole::is_known(archive.text)
                    && !self.rules.fits(self.rules.paths.archives, name);
            let kind = if is_other_file { EffectKind::Replace } else { EffectKind::Write };
            self.touch(Touch::new(kind), archive);
        }
        let overwrites =
            reading.has("extract") && !reading.has("spare") && !reading.has("elsewhere");
        if let Some(directory) = directory.filter(|_| reading.has("extract")) {
            self.touch(Touch::new(EffectKind::Create), directory);
        }
        self.within(directory, |evaluator| {
            let touches = [
                (is_packing && archive.is_none(), Touch::tree(EffectKind::Read)),
                (reading.has("remove"), Touch::tree(EffectKind::Delete)),
                (
                    overwrites && hole::is_known(evaluator.frame.cwd),
                    Touch::new(EffectKind::Replace),
                ),
            ];
            for (_, touch) in touches.into_iter().filter(|(applies, _)| *applies) {
                reading.operands().iter().for_each(|&member| evaluator.touch(touch, member));
            }
            if overwrites {
                evaluator.unpack_revision(archive, reading.operands());
            }
        });
        self.print_unknown(invocation);
    }

    /// `xfC a.tar out` as `-x -f a.tar -C out`.
    fn with_dashes(&self, table: Option<&Program>, arguments: &'a [Word<'a>]) -> &'a [Word<'a>] {
        let is_bundle = |word: &Word<'_>| word.text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let Some((bundle, mut rest)) =
            arguments.split_first().filter(|(first, _)| is_bundle(first))
        else {
            return arguments;
        };
        let mut words = Vec::new();
        for letter in bundle.text.split_inclusive(|_| true) {
            let option = text::concat(&["-", letter], self.arena);
            words.push(Word::plain(option));
            let takes_value = |known: &Spelling| {
                self.rules.is(known.typed, option) && matches!(known.takes, Takes::Values(1))
            };
            if table.is_some_and(|table| self.rules[table.options].iter().any(takes_value)) {
                words.extend(rest.split_off_first());
            }
        }
        self.keep(words.iter().chain(rest).copied())
    }
}
