//! Random repositories, in which every version of every file has a content of its own.

use std::fs;
use std::os::unix::fs::symlink;

use fastrand::Rng;

use crate::commands::{FILES, LINKS, OUTPUT, PRECIOUS};
use crate::common::World;

/// The word that starts with this names a version, and survives an edit.
pub const MARK: &str = "version-";

pub fn content(number: usize) -> String {
    format!("draft {MARK}{number}\n")
}

struct Builder<'b> {
    world: &'b World,
    rng: &'b mut Rng,
    versions: usize,
}

impl Builder<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// Gives some of the files a new version.
    fn write(&mut self, names: &[&str], percent: u8) {
        for name in names {
            if self.chance(percent) {
                self.versions += 1;
                self.world.write(name, &content(self.versions));
            }
        }
    }

    fn commit(&mut self, percent: u8) {
        self.write(&FILES, percent);
        self.world.git("add -A");
        self.world.git("commit --allow-empty -m Work");
    }

    fn history(&mut self) {
        self.commit(65);
        self.world.git("branch merged");
        if self.chance(70) {
            self.world.git("switch -c side");
            self.commit(25);
            if self.chance(40) {
                self.world.git("tag v1");
            }
            self.world.git("switch main");
        }
        self.commit(20);
        for _ in 0..self.rng.choice([0, 0, 1, 2]).unwrap() {
            self.write(&FILES, 15);
            self.world.git("stash -u");
        }
        if self.chance(10) {
            self.world.git("switch --detach");
            self.commit(15);
        }
    }
}

pub fn build(world: &World, rng: &mut Rng) {
    let mut builder = Builder { world, rng, versions: 0 };
    world.git("init --template= -b main");
    world.write(".gitignore", "build/\nnode_modules/\n*.o\n.env\n*.db\ndata/\n");
    if builder.chance(90) {
        builder.history();
    }
    // In a clean tree more is allowed, and in a dirty one more is at stake.
    let dirt = builder.rng.choice([0, 8, 15, 30]).unwrap();
    if builder.chance(50) {
        builder.write(&FILES, dirt);
        world.git("add -A");
    }
    builder.write(&FILES, dirt);
    builder.write(&PRECIOUS, 10 + dirt);
    builder.write(&OUTPUT, 80);
    for (link, target) in LINKS {
        let link = world.project.join(link);
        if builder.chance(50) {
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            symlink(target, link).unwrap();
        }
    }
    if builder.chance(25) {
        builder.write(&["nested/main.js"], 100);
        for arguments in ["init --template= -b main", "add .", "commit -m Start"] {
            world.git(&format!("-C nested {arguments}"));
        }
        builder.write(&["nested/main.js", "nested/notes.txt"], 30);
    }
}
