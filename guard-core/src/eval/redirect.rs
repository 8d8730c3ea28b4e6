//! Redirects: where a command's input comes from, and which files its output lands in.

use bumpalo::collections::Vec as ArenaVec;

use super::effects::Touch;
use super::{Evaluator, Status};
use crate::analysis::{Extent, Word};
use crate::choice::Choice;
use crate::disk::{Region, Walk};
use crate::rules::keywords::EffectKind;
use crate::shell::ast::{self, Redirect, RedirectKind, Span};
use crate::{hole, path};

/// How far back to look for a read of the file that a redirect empties first.
const RECENT_EFFECTS: usize = 8;

/// The last file that a redirect has filled, by the word that named it.
#[derive(Clone, Copy)]
pub(super) struct Draft<'a> {
    name: &'a str,
    cwd: &'a str,
    content: &'a str,
    region: Region<'a>,
    invocations: usize,
}

struct Output<'a> {
    target: Word<'a>,
    appends: bool,
    is_stdout: bool,
    span: Span,
}

impl<'a> Evaluator<'a> {
    pub(super) fn redirected(
        &mut self,
        redirects: &'a [Redirect<'a>],
        work: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        if redirects.is_empty() {
            return work(self);
        }
        let (stdin, pipeline) = (self.stdin, self.pipeline);
        let mut outputs = ArenaVec::new_in(self.arena);
        let (mut diverts_stdout, mut is_discarded, mut passes_errors) = (false, false, false);
        for redirect in redirects {
            let is_stdout = matches!(redirect.descriptor, None | Some(1));
            let (target, appends) = match redirect.kind {
                RedirectKind::Write(target) | RedirectKind::DuplicateOutput(target) => {
                    (target, false)
                }
                RedirectKind::Append(target) | RedirectKind::ReadWrite(target) => (target, true),
                _ => {
                    self.redirect_input(redirect);
                    continue;
                }
            };
            let target = self.target(&target);
            let is_descriptor = matches!(redirect.kind, RedirectKind::DuplicateOutput(_))
                && target
                    .text
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte == b'-' || hole::is_hole(byte));
            passes_errors |=
                redirect.descriptor == Some(2) && target.text == "1" && !diverts_stdout;
            diverts_stdout |= is_stdout && !matches!(target.text, "1" | "/dev/stdout");
            is_discarded = if is_stdout { target.text == "/dev/null" } else { is_discarded };
            if !is_descriptor && !self.is_device(target.text) {
                outputs.push(Output { target, appends, is_stdout, span: redirect.span });
            }
        }

        let listed = self.keep(
            outputs
                .iter()
                .map(|output| (if output.appends { ">>" } else { ">" }, output.target.text)),
        );
        let (outer, cwd) = (std::mem::replace(&mut self.redirects, listed), self.frame.cwd);
        let (effects, invocations) = (self.analysis.effects.len(), self.analysis.invocations.len());
        let mark = self.printed();
        let (status, printed) =
            if diverts_stdout { self.capture(work) } else { (work(self), hole::ANY) };
        (self.redirects, self.stdin, self.pipeline) = (outer, stdin, pipeline);
        // Where nothing else is printed, it is the errors that are wanted.
        let is_program = self.analysis.invocations.last().is_some_and(|last| last.name != "cd");
        if passes_errors && is_program && self.printed() == mark {
            self.print(hole::ANY);
        }

        // The files are opened before the command runs, wherever it moves to.
        let cwd = std::mem::replace(&mut self.frame.cwd, cwd);
        let last_stdout = outputs.iter().rposition(|output| output.is_stdout);
        for (position, output) in outputs.iter().enumerate() {
            self.write_output(
                output,
                if Some(position) == last_stdout { printed } else { hole::ANY },
            );
        }
        self.frame.cwd = cwd;
        let is_saved = last_stdout
            .map_or(is_discarded, |position| !outputs[position].target.text.starts_with("/dev/"));
        if is_saved && self.analysis.invocations.len() == invocations + 1 {
            // What one program reads into a file is not shown to anyone.
            self.hide_reads(effects, |_| true);
        }
        let reads_file = redirects.iter().any(|one| matches!(one.kind, RedirectKind::Read(_)));
        match status {
            // `: < file` tests whether the file can be read.
            Status::Success if reads_file => Status::Unknown,
            Status::Success if !outputs.is_empty() => Status::Expected,
            _ => status,
        }
    }

    fn target(&mut self, word: &ast::Word<'a>) -> Word<'a> {
        let mut words = ArenaVec::with_capacity_in(1, self.arena);
        self.expand_word(word, &mut words);
        words.first().map(|word| self.gathered(*word)).unwrap_or_default()
    }

    fn redirect_input(&mut self, redirect: &Redirect<'a>) {
        let text = match redirect.kind {
            RedirectKind::Heredoc(body) => self.expand_text(&body.get()),
            RedirectKind::HereString(word) => {
                let line = self.expand_text(&word);
                self.concat(&[line, "\n"])
            }
            RedirectKind::Read(word) => {
                let source = self.target(&word);
                self.touch(Touch { redirect: true, ..Touch::new(EffectKind::Read) }, source);
                self.content_of(source)
            }
            RedirectKind::DuplicateInput(word) => {
                self.expand_text(&word);
                hole::ANY
            }
            _ => return,
        };
        self.may_show([text].into_iter());
        if matches!(redirect.descriptor, None | Some(0)) {
            self.stdin = text;
        }
    }

    fn write_output(&mut self, output: &Output<'a>, content: &'a str) {
        let span = self.site.span;
        if self.is_own_source {
            self.site.span = Span {
                start: span.start.min(output.span.start),
                end: output.span.end.max(span.end),
            };
        }
        let touch = Touch { redirect: true, ..self.writing(content, output.appends) };
        let empties_its_input =
            touch.kind == EffectKind::Write && self.has_just_read(output.target);
        self.touch(
            if empties_its_input { Touch { kind: EffectKind::Empty, ..touch } } else { touch },
            output.target,
        );
        self.site.span = span;
        self.draft = (!output.appends && !empties_its_input).then_some(Draft {
            name: output.target.text,
            content,
            region: self.region,
            invocations: self.analysis.invocations.len(),
            cwd: self.frame.cwd,
        });
    }

    /// What a redirect has written to `file`, if that was the command before the running one.
    pub(super) fn drafted(&self, file: Word<'a>) -> Option<&'a str> {
        let draft = self.draft.filter(|draft| draft.region.get() && file.glob.is_none())?;
        ((draft.name, draft.cwd, draft.invocations + 1)
            == (file.text, self.frame.cwd, self.analysis.invocations.len()))
            .then_some(draft.content)
    }

    /// `sort f > f` empties `f` before `sort` reads it.
    fn has_just_read(&self, target: Word<'a>) -> bool {
        // A set is matched as its read was, without walking a tree.
        let first =
            (!hole::is_known(target.text)).then(|| self.paths_of(target, Walk::Never).pop());
        let is_whole = self.disk.choices.only(target.text).is_some();
        let first = first.flatten().filter(|one| is_whole || one.extent == Extent::Itself);
        let path = first.map_or_else(
            || self.directory_at(target.text),
            |one| path::normalize(one.text, self.arena),
        );
        let mut recent = self
            .analysis
            .effects
            .get(self.pipeline.start..)
            .unwrap_or_default()
            .iter()
            .rev()
            .take(RECENT_EFFECTS);
        recent.any(|effect| {
            matches!(effect.kind, EffectKind::Read | EffectKind::Search) && effect.spelled == path
        })
    }

    /// What giving a file this content amounts to.
    pub(super) fn writing(&self, content: &'a str, appends: bool) -> Touch<'a> {
        let kind = match self.disk.choices.only(content) {
            _ if appends => EffectKind::Append,
            Some(Choice::Content(_)) => EffectKind::Replace,
            _ if content.len() < 64 && content.trim().is_empty() => EffectKind::Empty,
            _ => EffectKind::Write,
        };
        Touch { content: Some(content), ..Touch::new(kind) }
    }
}
