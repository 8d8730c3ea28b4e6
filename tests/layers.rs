//! User and project layers, through the real binary. No command under test is ever run.

mod common;

mod layers {
    mod edits;
    mod exceptions;
    mod files;
    mod home;
    mod replaced_guards;
    mod tools;
    mod trust;
}
