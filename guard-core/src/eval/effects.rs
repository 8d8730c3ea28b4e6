//! Turns "this word is deleted" into effects on real paths, and keeps the ledger in step.

use super::Evaluator;
use crate::analysis::{Effect, Extent, GitAct, Saved, Word};
use crate::choice::Choice;
use crate::disk::{Change, Member, Walk};
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Output};
use crate::rules::model::{EffectRule, Recursive};

use crate::world::FileKind;
use crate::{glob, hole, path};

/// What is done to a word that names paths.
#[derive(Clone, Copy)]
pub(super) struct Touch<'a> {
    pub kind: EffectKind,
    pub recursive: bool,
    pub redirect: bool,
    /// It acts on a symlink itself, where this kind of effect would follow one.
    pub keeps_link: bool,
    /// It fails on anything but a folder.
    pub needs_folder: bool,
    /// It fails where the folder above is missing.
    pub needs_parent: bool,
    /// What lands there is moved from elsewhere, so it is not the session's own.
    pub is_moved: bool,
    /// Where what lands there lay before the command. An earlier move of it that may have happened is then no loss.
    pub origin: Option<&'a str>,
    /// What is written, if the command says.
    pub content: Option<&'a str>,
    pub git: Option<&'a GitAct<'a>>,
}

impl Touch<'_> {
    pub fn new(kind: EffectKind) -> Self {
        Self {
            kind,
            recursive: false,
            redirect: false,
            keeps_link: false,
            needs_folder: false,
            needs_parent: false,
            is_moved: false,
            origin: None,
            content: None,
            git: None,
        }
    }

    pub fn tree(kind: EffectKind) -> Self {
        Self { recursive: true, ..Self::new(kind) }
    }

    fn follows_link(self) -> bool {
        !self.keeps_link
            && !matches!(self.kind, EffectKind::Delete | EffectKind::Move | EffectKind::Discard)
    }

    fn walk(self) -> Walk {
        match self.kind {
            EffectKind::Read | EffectKind::Send | EffectKind::Search => Walk::Never,
            EffectKind::Create
            | EffectKind::Append
            | EffectKind::Write
            | EffectKind::Permissions => Walk::IfExact,
            _ => Walk::Always,
        }
    }
}

/// The path of a `host:path` word.
pub(super) fn remote_path(word: &str) -> Option<&str> {
    let (host, path) = word.split_once(':')?;
    (!host.contains('/') && host.len() > usize::from(cfg!(windows))).then_some(if path.is_empty() {
        "."
    } else {
        path
    })
}

impl<'a> Evaluator<'a> {
    /// The effects that a program's table lists. It says whether any file is read.
    pub(super) fn table_effects(
        &mut self,
        rules: &'a [EffectRule],
        reading: &Reading<'a>,
        output: Option<Output>,
    ) -> bool {
        let mut reads = false;
        for rule in rules.iter().filter(|rule| reading.applies(self.rules, &rule.selection)) {
            let recursive = match rule.recursive {
                Recursive::Never => false,
                Recursive::Always => true,
                Recursive::With(option) => reading.has(&self.rules[option]),
            };
            let content = output.and_then(taint);
            let touch = Touch {
                recursive,
                content,
                needs_folder: rule.folders,
                needs_parent: rule.needs_parent,
                ..Touch::new(rule.kind)
            };
            for &word in reading.select(self.rules, rule.selection.selector, self.arena).0 {
                let word = if rule.globs && word.glob.is_none() {
                    Word { glob: Some(word.text).filter(|text| glob::has_wildcard(text)), ..word }
                } else if rule.strip.is_empty() {
                    word
                } else if let Some((key, path)) = word.text.split_once(&self.rules[rule.strip])
                    // In `mail=a@b.key`, the mark is part of a value.
                    && !key.trim_end_matches('=').contains('=')
                {
                    Word::plain(path.split(';').next().unwrap_or_default())
                } else {
                    continue;
                };
                if word.text != "-" || rule.kind == EffectKind::Delete {
                    reads |= rule.kind == EffectKind::Read;
                    self.touch_anywhere(touch, word, rule.hosts);
                }
            }
        }
        reads
    }

    /// With `hosts`, a `host:path` word is on that host.
    pub(super) fn touch_anywhere(&mut self, touch: Touch<'a>, word: Word<'a>, hosts: bool) {
        match remote_path(word.text).filter(|_| hosts) {
            Some(path) => self.remotely(|evaluator| {
                evaluator.touch(touch, Word::plain(path.trim_start_matches("~/")))
            }),
            None => self.touch(touch, word),
        }
    }

    pub(super) fn touch(&mut self, touch: Touch<'a>, word: Word<'a>) {
        if word.text.is_empty() || self.loads_environment && touch.kind == EffectKind::Read {
            return;
        }
        if self.is_one_path(word) || self.site.remote {
            return self.touch_path(touch, self.one_path(word));
        }
        for member in self.paths_of(word, touch.walk()) {
            self.touch_path(touch, member);
        }
    }

    fn is_one_path(&self, word: Word<'a>) -> bool {
        word.glob.is_none() && hole::is_known(word.text) && hole::is_known(self.frame.cwd)
    }

    fn one_path(&self, word: Word<'a>) -> Member<'a> {
        Member::named(path::join(self.frame.cwd, word.text, self.arena))
    }

    /// The absolute paths that a word stands for.
    pub(super) fn paths_of(&self, word: Word<'a>, walk: Walk) -> Vec<Member<'a>> {
        if self.is_one_path(word) && !word.text.is_empty() {
            return vec![self.one_path(word)];
        }
        let mut paths = Vec::new();
        for member in self.disk.paths(self.frame.cwd, self.value_of(word), walk) {
            let pattern = (walk != Walk::Never).then(|| self.as_pattern(member.text)).flatten();
            let start = paths.len();
            match pattern.map(|pattern| self.disk.glob("/", pattern, true, &mut paths)) {
                Some(Ok(())) => paths[start..]
                    .iter_mut()
                    .filter(|path| path.extent == Extent::Itself)
                    .for_each(|path| path.extent = member.extent),
                _ => paths.push(member),
            }
        }
        paths
    }

    /// A pattern for a partly known path, if its holes cannot lead out of a known folder.
    ///
    /// That holds for a hole that goes on a name (`build-$ID`). Any hole below a
    /// folder of scratch space is taken to stay there too.
    fn as_pattern(&self, path: &'a str) -> Option<&'a str> {
        let first = path
            .bytes()
            .position(hole::is_hole)
            .filter(|_| path.starts_with('/') && !path.contains("/.."))?;
        let folder = &path[..path[..first].rfind('/')?];
        if self.disk.is_temporary_directory(folder)
            && path.bytes().all(|byte| !hole::is_hole(byte) || hole::NAME.as_bytes() == [byte])
        {
            // A process id or a random name in a temporary directory is picked to be new.
            return Some(self.arena.alloc_str(
                &glob::escape(&path.replace(hole::NAME, "new-name")).collect::<String>(),
            ));
        }
        let is_scratch = || {
            self.disk
                .real(folder, true)
                .is_ok_and(|real| self.disk.place(real) == crate::rules::keywords::Place::Scratch)
        };
        let mut pattern = String::new();
        for next in glob::escape(path) {
            match next {
                '\u{2}' => pattern.push(next),
                '\u{1}'..='\u{7}' if pattern.ends_with(['/', '.', '*']) && !is_scratch() => {
                    return None;
                }
                '\u{1}'..='\u{7}' => pattern.push('*'),
                _ => pattern.push(next),
            }
        }
        Some(self.arena.alloc_str(&pattern))
    }

    pub(super) fn is_device(&self, path: &str) -> bool {
        (path.starts_with("/dev/") || path.starts_with("/proc/"))
            && self.rules.fits(self.rules.paths.devices, path)
    }

    pub(super) fn touch_path(&mut self, touch: Touch<'a>, member: Member<'a>) {
        let is_unlinked = matches!(touch.kind, EffectKind::Delete | EffectKind::Move);
        if self.is_device(member.text) && !is_unlinked
            || !self.spend_bytes(member.text.len().min(4096) / 8)
        {
            return;
        }
        let is_file = || {
            let kind = self.disk.real(member.text, false).and_then(|real| self.disk.kind(real));
            matches!(kind, Ok(Some(FileKind::File)))
        };
        if touch.needs_folder && !self.site.remote && member.extent == Extent::Itself && is_file() {
            return;
        }
        let spelled = path::normalize(member.text, self.arena);
        let mut effect = Effect {
            kind: touch.kind,
            path: spelled,
            spelled,
            extent: member.extent,
            recursive: touch.recursive,
            named: member.named,
            redirect: touch.redirect,
            fresh: false,
            arrivals: &[],
            saved: &[],
            exposed: &[],
            git: touch.git,
            site: self.here(),
        };
        if !self.site.remote && hole::is_known(spelled) {
            if touch.kind.changes_files() {
                self.resolve(&mut effect, touch, member.text);
            } else if self.may_be_link(spelled, touch.kind) {
                // A copy that the command has just made shows what the original holds.
                let real = self.disk.real(member.text, true).unwrap_or(spelled);
                effect.path = match self.disk.choices.only(self.disk.content(real)) {
                    Some(Choice::Content(original)) => original,
                    _ => real,
                };
            }
        }
        effect.named &= !self.is_matched_round;
        self.analysis.effects.push(effect);
    }

    /// One system call, where resolving takes one for each component. Few rules ask about a search, so that waits for them.
    fn may_be_link(&self, path: &'a str, kind: EffectKind) -> bool {
        !self.disk.is_untouched() || kind != EffectKind::Search && self.disk.is_link_now(path)
    }

    fn resolve(&mut self, effect: &mut Effect<'a>, touch: Touch<'a>, absolute: &'a str) {
        let disk = self.disk;
        let follow = touch.follows_link() || effect.extent == Extent::Contents;
        let resolved = disk.real(absolute, follow).and_then(|real| match touch.kind {
            _ if !disk.has_placed() => Ok((real, Vec::new(), Vec::new())),
            EffectKind::Create | EffectKind::Append | EffectKind::Permissions => {
                Ok((real, Vec::new(), Vec::new()))
            }
            _ => Ok((real, disk.arrivals(real)?, disk.vacated(real)?)),
        });
        let Ok((real, arrivals, vacated)) = resolved else {
            effect.path = self.concat(&[effect.spelled, "/", hole::ANY]);
            return;
        };
        effect.path = real;
        effect.fresh = disk.is_fresh(real);
        effect.arrivals = self.keep(
            arrivals.into_iter().map(|(from, _)| from).filter(|&from| Some(from) != touch.origin),
        );
        let moved_away = vacated.into_iter().map(Saved::moved_away);
        effect.saved = self.keep(self.git.saved().chain(moved_away));
        effect.exposed = self.git.exposed;
        let is_orphan =
            || path::parent(real).is_some_and(|folder| matches!(disk.kind(folder), Ok(None)));
        if effect.extent != Extent::Itself || touch.needs_parent && is_orphan() {
            return;
        }
        let makes = matches!(
            touch.kind,
            EffectKind::Create
                | EffectKind::Append
                | EffectKind::Write
                | EffectKind::Empty
                | EffectKind::Replace
        );
        if makes && effect.named && !touch.is_moved {
            self.analysis.creates.extend(
                path::ancestors(real).take_while(|&above| matches!(disk.info(above), Ok(None))),
            );
        }
        let change = match (touch.kind, touch.content) {
            (EffectKind::Delete, _) if touch.recursive || !disk.is_directory(real) => {
                Change::Deleted
            }
            (EffectKind::Create, _) if touch.recursive => Change::Directory,
            (EffectKind::Create, _) => Change::Appended(""),
            (EffectKind::Append, content) => Change::Appended(content.unwrap_or(hole::ANY)),
            (EffectKind::Write | EffectKind::Replace | EffectKind::Empty, Some(content)) => {
                Change::Written(content)
            }
            // An edit in place: what is on disk is the best guess at what the file will hold.
            (EffectKind::Write, None) => Change::Appended(""),
            _ => return,
        };
        // What a glob or a search finds is only what it may find.
        let region =
            if effect.named { self.region } else { self.arena.alloc(std::cell::Cell::new(false)) };
        disk.record(real, change, region);
    }

    /// What reading the file that a word names would give.
    pub(super) fn content_of(&mut self, word: Word<'a>) -> &'a str {
        match word.text {
            "/dev/null" => "",
            "-" | "/dev/stdin" | "/dev/fd/0" => self.stdin,
            pipe if pipe.starts_with("/dev/fd/") => self.disk.content(pipe),
            _ if self.site.remote || word.glob.is_some() => hole::ANY,
            _ => {
                let path = self.directory_at(word.text);
                match self.disk.choices.only(path) {
                    // Until something is written, a file is what is on disk, and there is no need to look.
                    None if hole::is_known(path) && self.disk.is_untouched() => {
                        self.disk.choices.add(Choice::Content(path))
                    }
                    _ => {
                        self.disk.real(path, true).map_or(hole::ANY, |real| self.disk.content(real))
                    }
                }
            }
        }
    }
}

pub(super) fn taint(output: Output) -> Option<&'static str> {
    match output {
        Output::Network => Some(hole::NETWORK),
        Output::Decoded => Some(hole::DECODED),
        _ => None,
    }
}
