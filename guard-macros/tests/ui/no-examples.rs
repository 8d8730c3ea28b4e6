guard_macros::ruleset! { static TOML = ["rules/no-examples.toml"]; }
guard_macros::ruleset! { static JSON = ["rules/no-examples.json"]; }

fn main() {}
