//! The cost of starting a process, which a hook call is measured against.

fn main() {}
