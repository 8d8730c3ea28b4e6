//! Programs with a grammar of their own, which a table cannot describe.
//!
//! The tables still name their options, and say which reader applies to which program.

mod database;
mod editor;
mod fd;
mod feeders;
mod filters;
mod find;
mod git;
mod grep;
mod package;
mod pairing;
mod placing;
mod posix_regex;
mod streams;
mod tar;
mod tasks;
mod transfer;

pub(super) use self::git::GitState;
pub(super) use self::package::Packages;
pub(super) use self::posix_regex::{Dialect, respell};
use super::{Evaluator, Status};
use crate::analysis::Invocation;
use crate::rules::keywords::Grammar;

impl Grammar {
    /// The reader of the program serves all its subcommands.
    pub(super) fn reads_subcommands(self) -> bool {
        self == Self::Git
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn run_grammar(
        &mut self,
        grammar: Grammar,
        invocation: &'a Invocation<'a>,
    ) -> Status {
        let reading = &invocation.reading;
        match grammar {
            Grammar::Copy | Grammar::Move | Grammar::Link => self.transfer(grammar, reading),
            Grammar::Sync => self.sync(reading),
            Grammar::RemoteCopy => self.remote_copy(reading),
            Grammar::Env => return self.env(reading),
            Grammar::Command if !reading.has("look-up") => {
                return self.run_wrapped(reading.operands());
            }
            Grammar::Patch => {
                self.patch_tool(reading.operands().first().map_or(self.stdin, |patch| patch.text))
            }
            Grammar::Find => self.find(&invocation.words[1..]),
            Grammar::Fd => self.fd(reading),
            Grammar::Xargs => self.xargs(reading),
            Grammar::Parallel => self.parallel(reading),
            Grammar::Git => self.git(invocation),
            Grammar::PackageScript => self.package_script(invocation),
            Grammar::FilteredScript if reading.has("workspace") => self.package_script(invocation),
            Grammar::FilteredScript => self.print_unknown(invocation),
            Grammar::PackageCommand | Grammar::WorkspaceCommand => {
                self.package_command(grammar, invocation)
            }
            Grammar::WorkspaceScripts | Grammar::Turbo | Grammar::Nx => {
                self.workspace_scripts(grammar, invocation)
            }
            Grammar::YarnWorkspaces => self.yarn_workspaces(invocation),
            Grammar::RunAll => self.run_all(reading),
            Grammar::Concurrently => self.concurrently(invocation),
            Grammar::Node => self.node(invocation),
            Grammar::Make => self.make(invocation),
            Grammar::Just => self.just(reading),
            Grammar::PackageField => self.set_package_scripts(reading),
            Grammar::Tar => self.tar(invocation),
            Grammar::ApplyDiff => self.within(reading.value("directory"), |evaluator| {
                evaluator.apply_diff(
                    reading,
                    reading.value("input").or(reading.operands().get(1).copied()),
                );
            }),
            Grammar::LineEditor => self.line_editor(reading),
            Grammar::EmbeddedDatabase => self.embedded_database(invocation),
            Grammar::Tee => self.tee(reading),
            Grammar::Grep | Grammar::Ripgrep => self.grep(grammar, reading),
            Grammar::Mktemp => self.mktemp(reading),
            // The rest only print.
            _ if self.output.is_none() => {}
            Grammar::Cat => self.cat(reading),
            Grammar::Translate | Grammar::Cut | Grammar::Sed => {
                self.filter_text(grammar, invocation)
            }
            Grammar::Command => self.print_paths(Grammar::Which, reading),
            Grammar::List => self.ls(reading),
            Grammar::Dirname
            | Grammar::Basename
            | Grammar::Realpath
            | Grammar::Readlink
            | Grammar::Which => self.print_paths(grammar, reading),
        }
        if matches!(grammar, Grammar::Copy | Grammar::Cat | Grammar::Mktemp) {
            Status::Expected
        } else {
            Status::Unknown
        }
    }

    /// Runs what the table says that a program runs, which is left to the reader where there is one.
    fn run_own_payloads(&mut self, invocation: &'a Invocation<'a>) -> Option<Status> {
        let payloads = invocation.reading.table().map_or(&[][..], |table| &self.rules[table.runs]);
        self.run_payloads(payloads, invocation)
    }
}
