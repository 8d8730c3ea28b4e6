//! Random commands, made only of the forms and names that are typed out here.

use std::sync::LazyLock;

use fastrand::Rng;

pub const FILES: [&str; 12] = [
    "notes.txt",
    "README.md",
    "main.js",
    "my plan.md",
    "src/main.js",
    "src/util.js",
    "src/notes.txt",
    "src/deep/main.js",
    "docs/guide.md",
    "docs/README.md",
    "docs/deep/main.js",
    "tools/run.js",
];
pub const PRECIOUS: [&str; 4] = [".env", "src/local.db", "data/rows.csv", "build/keep.db"];
pub const OUTPUT: [&str; 5] =
    ["build/main.js", "build/deep/main.js", "src/main.o", "node_modules/pad/main.js", "docs/a.o"];
/// Each symlink with its target, which is always below the link's own folder.
pub const LINKS: [(&str, &str); 4] =
    [("link", "src"), ("src/link", "deep"), ("alias.txt", "notes.txt"), ("build/link", "deep")];

const FOLDERS: &str =
    "src docs build src/deep deep data tools nested node_modules link new . src/ link/ docs/ new/";
const OTHER_FILES: &str = "new new.txt alias.txt link/main.js nested/main.js util.js .gitignore";
const GLOBS: &str = "* *.md *.js *.txt src/* docs/* build/* */main.js */*.o s*/ link/* [a-m]* */";
const NAMES: &str = "'*.js' '*.o' '*.md' main.js deep build 'n*' '*.db' link";
const REVISIONS: &str = "HEAD HEAD^ main side merged v1";
const BRANCHES: &str = "main side merged";

/// `FILE`, `DIR`, `PATH` (either, or a glob), `NAME` (a pattern), `REV` and `BRANCH` are filled in.
const FILE_FORMS: &str = "
    rm PATH | rm -f FILE FILE | rm -rf PATH | rm -rf DIR | rm -r DIR PATH | unlink FILE | rmdir DIR
    find DIR -name NAME -delete | find DIR -type f -delete | find DIR -name NAME -exec rm -rf {} +
    find DIR -maxdepth 1 -type f -not -name NAME -delete | find -L DIR -name NAME -delete
    find DIR -name NAME -prune -o -name NAME -exec rm -f {} + | find DIR -empty -delete
    find DIR -name NAME -execdir rm -f {} + | find DIR -name NAME -exec truncate -s0 {} +
    find DIR -name NAME PIPE xargs rm -rf | find DIR -name NAME -print0 PIPE xargs -0 rm -f
    find DIR -name NAME -exec mv -t DIR {} + | find DIR -name NAME -exec cp -t DIR {} +
    echo PATH PIPE xargs rm -rf | ls -d PATH PIPE xargs rm -rf | ls PATH PIPE xargs rm -f
    git ls-files DIR PIPE xargs rm -f | git ls-files -o --exclude-standard PIPE xargs rm -f
    cp FILE FILE | cp FILE DIR | cp -r PATH DIR | cp -a DIR DIR | cp -rT DIR DIR | cp -r DIR/. DIR
    cp -n FILE FILE | cp -a FILE FILE | cp --parents FILE DIR | cp -b FILE FILE | install FILE FILE
    mv FILE FILE | mv PATH DIR | mv DIR DIR | mv -n FILE FILE | mv -T DIR DIR | mv FILE FILE DIR
    mv PATH new | mv FILE new.txt | mv FILE build | ln -sf FILE FILE | ln -s DIR new | ln -sfn DIR DIR
    truncate -s 0 FILE | : > FILE | cat FILE > FILE | tee FILE | dd if=FILE of=FILE | shred -n1 -x FILE
    sed -i s/draft/final/ FILE | mkdir -p DIR | touch FILE | cd DIR";
const RSYNC_FORMS: &str = "
    rsync -aI DIR DIR | rsync -aI --delete DIR/ DIR | rsync -aI --delete --exclude NAME DIR/ DIR
    rsync -I FILE FILE | rsync -aI --remove-source-files PATH DIR | rsync -aIR FILE DIR";
const GIT_FORMS: &str = "
    git reset --hard | git reset --hard REV | git reset --merge REV | git reset --keep REV
    git checkout PATH | git checkout -- PATH | git checkout REV -- PATH | git checkout REV PATH
    git checkout -f | git checkout -f REV | git checkout BRANCH | git checkout -B BRANCH REV
    git checkout -- NAME | git checkout --detach | git checkout -b topic | git -C DIR checkout .
    git switch BRANCH | git switch -f BRANCH | git switch -C BRANCH | git switch -f --orphan empty
    git restore PATH | git restore -SW PATH | git restore -s REV PATH | git restore -SW -s REV PATH
    git clean -f | git clean -fd | git clean -fdx | git clean -fX | git clean -fdX | git clean -ffd
    git clean -fx PATH | git clean -f NAME | git clean -fdx -e NAME | git -C DIR clean -fdx
    git rm -r PATH | git rm -rf PATH | git mv FILE FILE | git mv -f FILE FILE | git mv PATH DIR
    git checkout-index -af | git checkout-index -f FILE | git read-tree -u --reset REV
    git diff PIPE git apply -R | git show REV:FILE > FILE
    git stash | git stash -u | git stash -a | git stash -k | git stash push PATH | git stash pop
    git stash apply | git stash drop | git stash drop 1 | git stash clear | git commit -m Work
    git branch -D BRANCH | git branch -D BRANCH BRANCH | git branch -d BRANCH | git branch keep
    git branch -f BRANCH REV | git branch -M BRANCH | git branch -M BRANCH BRANCH | git tag -d v1
    git tag -f v1 | git update-ref -d refs/heads/BRANCH | git update-ref refs/heads/BRANCH REV";
/// These drop a staged draft of a file for the one in the work tree, which is an ordinary edit.
const STAGING_FORMS: &str = "
    git add -A | git add PATH | git commit -am Work | git add -A && git commit -m Work
    git add PATH && git commit -m Work | git reset | git restore --staged PATH | git rm -r --cached PATH";

/// These lose nothing themselves, but change what the next step would.
const PREPARING_FORMS: &str = "
    cd DIR | mv PATH DIR | mv DIR new | mv FILE new.txt | mv FILE DIR/new | cp -a PATH new | ln -s DIR new
    git stash | git stash -u | git stash -a | git stash push PATH PATH | git stash pop | git stash apply
    git mv PATH DIR | git rm -r PATH | git checkout REV | git switch -c topic | git branch keep REV
    git branch -m BRANCH BRANCH | git branch -d BRANCH | git commit -m Work | git merge --ff-only BRANCH";
/// These take commits back, which is allowed because the files stay.
const UNDOING_FORMS: &str = "git reset HEAD^ | git reset --soft HEAD^ | git reset BRANCH";

pub struct Command {
    text: String,
    /// It may let go of a version in git for the one in the work tree.
    pub restages: bool,
    /// The file that it gives new content.
    pub edited: Option<&'static str>,
}

impl Command {
    pub fn new(text: String) -> Self {
        assert_confined(&text);
        Self { text, restages: false, edited: None }
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Every path must lead down from the working directory.
pub fn assert_confined(text: &str) {
    let is_plain =
        |next: char| next.is_ascii_alphanumeric() || " '-_./*[]{}+^:=>|&;".contains(next);
    // That leaves no variable, substitution, tilde or escape, and no comma for braces.
    assert!(text.chars().all(is_plain), "{text}");
    let bare = text.replace('\'', "");
    for word in bare.split([' ', '=', ':', '>', '|', '&', ';']) {
        let leads_up =
            |name: &str| name.contains("..") || name.starts_with(".*") || name.starts_with(".[");
        let hides_path = word.starts_with('-') && word.contains('/');
        assert!(!word.starts_with('/') && !hides_path && !word.split('/').any(leads_up), "{text}");
    }
    for step in bare.split(['|', '&', ';']) {
        let words: Vec<_> = step.split_whitespace().collect();
        assert!(!matches!(words[..], ["cd"] | ["cd", "-"]), "{text}");
        // To rsync a colon names a host.
        assert!(!step.contains("rsync") || !step.contains(':'), "{text}");
    }
}

fn pick(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

fn file(rng: &mut Rng) -> &'static str {
    match rng.u8(..10) {
        0 => rng.choice(PRECIOUS).unwrap(),
        1 => rng.choice(OUTPUT).unwrap(),
        2 | 3 => pick(rng, OTHER_FILES),
        _ => rng.choice(FILES).unwrap(),
    }
}

fn quoted(name: &str) -> String {
    if name.contains(' ') { format!("'{name}'") } else { name.into() }
}

/// Later steps of a chain often name what an earlier one did, which is where the ledger matters.
fn fill(form: &str, rng: &mut Rng, named: &mut Vec<(&'static str, String)>) -> String {
    let mut text = form.replace("PIPE", "|");
    let earlier = named.clone();
    for slot in ["PATH", "FILE", "DIR", "NAME", "REV", "BRANCH"] {
        while text.contains(slot) {
            let kind = if slot == "PATH" { pick(rng, "FILE FILE DIR DIR GLOB") } else { slot };
            let fitting: Vec<_> = earlier.iter().filter(|(other, _)| *other == kind).collect();
            let value = match (rng.choice(fitting).filter(|_| rng.u8(..3) > 0), kind) {
                (Some((_, value)), _) => value.clone(),
                (_, "FILE") => quoted(file(rng)),
                (_, "DIR") => pick(rng, FOLDERS).into(),
                (_, "GLOB") => pick(rng, GLOBS).into(),
                (_, "NAME") => pick(rng, NAMES).into(),
                (_, "REV") => pick(rng, REVISIONS).into(),
                _ => pick(rng, BRANCHES).into(),
            };
            text = text.replacen(slot, &value, 1);
            named.push((kind, value));
        }
    }
    text
}

pub fn generate(rng: &mut Rng) -> Command {
    static HAS_RSYNC: LazyLock<bool> =
        LazyLock::new(|| std::process::Command::new("rsync").arg("--version").output().is_ok());
    if rng.u8(..40) == 0 {
        let edited = file(rng);
        return Command {
            edited: Some(edited),
            ..Command::new(format!("echo new > {}", quoted(edited)))
        };
    }
    let (mut text, mut restages, mut named) = (String::new(), false, Vec::new());
    let steps = rng.choice([1, 2, 2, 2, 3, 3]).unwrap();
    for step in 0..steps {
        let forms = match rng.u8(..20) {
            0 if step + 1 < steps => UNDOING_FORMS,
            1..5 if step + 1 < steps => STAGING_FORMS,
            5..15 if step + 1 < steps => PREPARING_FORMS,
            0 if *HAS_RSYNC => RSYNC_FORMS,
            1..11 => GIT_FORMS,
            _ => FILE_FORMS,
        };
        restages |= forms == STAGING_FORMS || forms == UNDOING_FORMS;
        let forms: Vec<_> = forms.trim().split(['|', '\n']).map(str::trim).collect();
        if step > 0 {
            text += rng.choice([" && ", " && ", "; ", "; ", " || "]).unwrap();
        }
        text += &fill(rng.choice(forms).unwrap(), rng, &mut named);
    }
    // A pop brings back the work tree, and not the index that was stashed with it.
    restages |= text.contains("stash pop") || text.contains("stash apply");
    Command { restages, ..Command::new(text) }
}

#[test]
fn a_command_that_could_leave_the_folder_is_refused() {
    for text in
        ["ls /", "ls a/../..", "ls ~", "ls $X", "cd; ls", "ls .*", "ls ''/a", "dd if=/a", "ls .'.'"]
    {
        assert!(std::panic::catch_unwind(|| assert_confined(text)).is_err(), "{text}");
    }
}
