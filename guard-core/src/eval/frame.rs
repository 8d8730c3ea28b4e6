//! The state of a shell, apart from its variables.

use super::directory::Detour;
use super::variables::Values;
use crate::hole;

/// It is small enough to copy for each branch.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub cwd: &'a str,
    /// Other directories that the shell may be in, since something may have failed.
    pub detours: Option<&'a Detour<'a>>,
    pub previous_cwd: &'a str,
    pub pushed: &'a [&'a str],
    /// `$0`.
    pub name: &'a str,
    /// `$1` and so on, if they are known.
    pub arguments: Option<Values<'a>>,
    pub errexit: bool,
    pub pipefail: bool,
    pub shopt: Shopt,
    pub exports_all: bool,
}

impl<'a> Frame<'a> {
    pub fn new(cwd: &'a str) -> Self {
        Self {
            cwd,
            detours: None,
            previous_cwd: hole::ANY,
            pushed: &[],
            name: "bash",
            arguments: None,
            errexit: false,
            pipefail: false,
            shopt: Shopt::default(),
            exports_all: false,
        }
    }

    /// Widens the arguments and options, so that they hold for `other` too.
    pub fn cover_settings(&mut self, other: Self) {
        self.arguments = self.arguments.filter(|_| self.arguments == other.arguments);
        self.errexit &= other.errexit;
        self.pipefail &= other.pipefail;
        self.shopt.cover(other.shopt);
        self.exports_all &= other.exports_all;
    }
}

/// The `shopt` options that may be on. Turning one off is not followed.
#[derive(Clone, Copy, Default)]
pub(super) struct Shopt {
    pub dotglob: bool,
    pub nocaseglob: bool,
    pub nocasematch: bool,
    pub lastpipe: bool,
}

impl Shopt {
    pub fn turn_on(&mut self, name: &str) {
        self.dotglob |= name == "dotglob";
        self.nocaseglob |= name == "nocaseglob";
        self.nocasematch |= name == "nocasematch";
        self.lastpipe |= name == "lastpipe";
    }

    fn cover(&mut self, other: Self) {
        self.dotglob |= other.dotglob;
        self.nocaseglob |= other.nocaseglob;
        self.nocasematch |= other.nocasematch;
        self.lastpipe |= other.lastpipe;
    }
}
