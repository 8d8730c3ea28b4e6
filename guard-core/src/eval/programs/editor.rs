//! `ed`, `ex` and Vim in batch use: the commands that empty a file, print it or start a shell.
//!
//! Any other command is an ordinary edit, which the table reports.

use crate::eval::Evaluator;
use crate::eval::code::Start;
use crate::eval::effects::Touch;
use crate::hole;
use crate::options::Reading;
use crate::rules::keywords::EffectKind;

impl<'a> Evaluator<'a> {
    pub(super) fn line_editor(&mut self, reading: &Reading<'a>) {
        let operands = reading.operands().iter();
        let given = (reading.values("command").map(|word| word.text))
            .chain(operands.clone().filter_map(|word| word.text.strip_prefix('+')));
        let mut commands = given.chain(self.stdin.lines());
        let (mut is_empty, mut is_emptied, mut is_printed) = (false, false, false);
        while let Some(line) = commands.next() {
            let line = line.trim_start_matches([':', ' ']).trim_start_matches("silent ");
            if let Some(code) = line.strip_prefix('!') {
                self.run_code(code, Start::shell(&[]));
                continue;
            }
            for command in line.split('|').map(str::trim) {
                let verb = command.trim_start_matches(|next| "0123456789,;%$. ".contains(next));
                let is_whole =
                    matches!(command[..command.len() - verb.len()].trim(), "," | "%" | "1,$");
                match verb.trim_end_matches('!') {
                    "d" | "d_" | "delete" => is_empty |= is_whole,
                    "w" | "wq" | "x" | "write" => is_emptied = is_empty,
                    "p" | "print" | "n" | "l" => is_printed = true,
                    "a" | "i" | "c" => {
                        commands.find(|text| *text == ".");
                        is_empty = false;
                    }
                    "q" | "" => {}
                    other => {
                        is_printed |= other.starts_with("g/") && other.ends_with("/p");
                        is_empty = false;
                    }
                }
            }
        }
        for &file in operands.filter(|word| !word.text.starts_with('+')) {
            for (applies, kind) in [(is_printed, EffectKind::Read), (is_emptied, EffectKind::Empty)]
            {
                if applies {
                    self.touch(Touch::new(kind), file);
                }
            }
        }
        self.print(hole::ANY);
    }
}
