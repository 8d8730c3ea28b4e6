//! The agent's own tools for reading, writing, editing and patching files.

use super::Evaluator;
use super::effects::Touch;
use crate::analysis::Word;
use crate::choice::Choice;
use crate::rules::keywords::{EffectKind, Signal};
use crate::shell::ast::Span;

impl<'a> Evaluator<'a> {
    fn tool_path(&mut self, path: &'a str) -> Word<'a> {
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => Word::plain(self.concat(&[self.home(), rest])),
            None => Word::plain(path),
        }
    }

    pub(super) fn read_tool(&mut self, path: &'a str) {
        let path = self.tool_path(path);
        self.touch(Touch::new(EffectKind::Read), path);
    }

    pub(super) fn write_tool(&mut self, path: &'a str, content: &'a str) {
        let path = self.tool_path(path);
        self.allow_work_for(content);
        self.touch(self.writing(content, false), path);
    }

    pub(super) fn edit_tool(&mut self, path: &'a str, edits: &[(&'a str, &'a str)]) {
        let (path, arena, edits) =
            (self.tool_path(path), self.arena, self.keep(edits.iter().copied()));
        let edit = move |text: &'a str| {
            &*arena.alloc_str(
                &edits.iter().fold(text.to_owned(), |text, (old, new)| text.replacen(old, new, 1)),
            )
        };
        // The file is read only if a sibling call runs it.
        let content = self
            .disk
            .choices
            .add(Choice::Mapped { of: self.content_of(path), map: arena.alloc(edit) });
        self.touch(Touch { content: Some(content), ..Touch::new(EffectKind::Write) }, path);
    }

    pub(super) fn patch_tool(&mut self, patch: &'a str) {
        let mut lines = patch.split_inclusive('\n').peekable();
        let mut updated = None;
        let mut offset = 0;
        while let Some(line) = lines.next() {
            let span = Span { start: offset, end: offset + line.trim_end().len() as u32 };
            offset += line.len() as u32;
            let Some((verb, path)) =
                line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'))
            else {
                continue;
            };
            let mut added = Vec::new();
            while let Some(line) = lines.next_if(|line| !line.trim_start().starts_with("*** ")) {
                offset += line.len() as u32;
                added.extend(line.strip_prefix('+'));
            }
            if self.depth == 0 {
                self.site.span = span;
            }
            let (path, added) = (
                self.tool_path(path.trim().trim_matches(['"', '\'']).trim_start_matches('@')),
                self.concat(&added),
            );
            match verb {
                "Add File" => self.touch(self.writing(added, false), path),
                "Delete File" => self.touch(Touch::new(EffectKind::Delete), path),
                "Update File" => {
                    // Where the new lines land does not matter to what a script could run.
                    let content = [self.content_of(path), "\n", added];
                    let content = Some(self.concat(&content));
                    self.touch(Touch { content, ..Touch::new(EffectKind::Write) }, path);
                    updated = Some(path);
                }
                "Move to" => {
                    updated.take().into_iter().for_each(|from| self.transfer_file(from, path, true))
                }
                _ if verb.ends_with("File") => {
                    self.alert(Signal::Syntax, "The patch has a header that we do not know.")
                }
                _ => {}
            }
        }
    }
}
