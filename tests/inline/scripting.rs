use crate::check;

#[rustfmt::skip]
#[test]
fn perl() {
    check("perl", &[
        ("unlink 'a', \"b\" or die; unlink('c') if $x", "delete a; delete b; delete c"),
        ("use File::Path qw(rmtree); rmtree(\"$ENV{HOME}/a\"); File::Path::remove_tree 'b'", "delete -r /home/me/a; delete -r b"),
        ("my $d = 'a'; system \"rm -rf ${d}/\" . $d; system('rm', '-r', $d)", "sh rm -rf a/a; run rm,-r,a"),
        ("print `ls`; my $x = qx{rm a}; print \"@{[ unlink 'b' ]}\"", "sh ls; sh rm a; delete b"),
        ("unlink glob '*.o'; unlink <*.a>; unlink for qw(x y)", "delete glob *.o; delete glob *.a; delete x; delete y"),
        ("my @f = ('a', 'b'); foreach my $f (@f) { unlink $f } unlink @ARGV", "delete a; delete b; delete one; delete two"),
        ("sub rm { my ($p) = @_; unlink $p } sub go { rm(shift) } go 'a'", "delete a"),
        ("my $p = 'a'; $p = 'b' if $x; unlink $p; $p =~ s/a/c/; unlink $p", "delete a; delete b; delete …"),
        ("open(my $f, '>', 'a') or die; print $f 1; open F, '>>b'; open(G, 'rm c |')", "write a; append b; sh rm c"),
        ("open(F, '>a'); close F", "empty a"),
        ("s/x/system('ls')/e", "sh ls"),
        ("eval { unlink 'a' }; eval 'unlink q(b)'; eval $x", "delete a; delete b; eval …"),
        ("print <<EOT;\nunlink 'a'; it's\nEOT\nunlink 'b'", "delete b"),
        ("print <<'-- END --';\nit's\n-- END --\nunlink 'b'", "delete b"),
        ("print $#a, $'; unlink 'a'", "delete a"),
        ("s/unlink/system('x')/g; print if /unlink 'a'/; tr/`/'/; s{`a`}{exec}", ""),
        ("print 'unlink `a`'; # system 'x'\n$unlink = $h{system}; %h = (exec => 1); $o->unlink", ""),
        ("print join ',', split /`/; while (<STDIN>) { print }", ""),
    ]);
}

#[rustfmt::skip]
#[test]
fn ruby() {
    check("ruby", &[
        ("require 'fileutils'; FileUtils.rm_rf 'src'; FileUtils::rm_r(%w[a b], force: true)", "delete -r src; delete -r a; delete -r b"),
        ("File.delete('a', 'b') if File.exist?('a')", "delete a; delete b"),
        ("FileUtils.rm_rf File.join(Dir.home, 'a'); FileUtils.rm_rf(File.expand_path('~/b'))", "delete -r /home/me/a; delete -r /home/me/b"),
        ("d = 'a'; system \"rm #{d}\"; system('rm', d, chdir: 'x'); `ls #{ENV['HOME']}`; %x(pwd)", "sh rm a; run rm,a in x; sh ls /home/me; sh pwd"),
        ("Dir.glob('*.o').each { |f| File.delete f }; Dir['*.a'].each do |f|\n File.delete(f)\nend", "delete glob *.o; delete glob *.a"),
        ("Dir.mktmpdir { |d| FileUtils.rm_rf d }", "delete -r /tmp/§"),
        ("def rm(p)\n  File.delete p\nend\nrm 'a'", "delete a"),
        ("p = 'a'\nif x\n  p = 'b'\nelse\n  p = 'c'\nend\nFile.delete p", "delete a; delete b; delete c"),
        ("(Pathname.new('a') + 'b').rmtree", "delete -r a/b"),
        ("File.write('a', s); File.write('b', ''); File.open('c', 'w') { |f| f.puts 1 }; File.open('d', 'w') {}", "write a; empty b; write c; empty d"),
        ("system <<~SH\nrm a\nSH\nputs \"#{File.delete 'b'}\"", "sh rm a\n; delete b"),
        ("Dir['*'].each { |f| unless f.end_with?('.rb') then File.delete f end }", "delete glob *"),
        ("x = ?'; system 'ls'", "sh ls"),
        ("eval(STDIN.read)", "eval ↓"),
        ("h.delete(:a); a.delete 'x'; puts 'system(\"a\") #{`b`}' # `c`", ""),
        ("x = { system: 1, exec: :system }; conn.exec('a'); puts s =~ /`/", ""),
    ]);
}

#[rustfmt::skip]
#[test]
fn php() {
    check("php", &[
        ("<?php @unlink('a'); UNLINK(__DIR__ . '/b');", "delete a; delete /app/bin/b"),
        ("$d = 'a'; exec(\"rm $d {$d}\"); echo `ls`; system('rm ' . escapeshellarg($d));", "sh rm a a; sh ls; sh rm 'a'"),
        ("array_map('unlink', glob('d/*')); foreach (['a', 'b'] as $k => $f) unlink($f);", "delete glob d/*; delete a; delete b"),
        ("file_put_contents('a', $s); file_put_contents('b', ''); file_put_contents('c', $s, FILE_APPEND);", "write a; empty b; append c"),
        ("function rm(string $p) { unlink($p); } rm(getenv('HOME') . '/a');", "delete /home/me/a"),
        ("eval(base64_decode($x)); eval(file_get_contents('https://example.com'));", "eval ¤; eval ↓"),
        ("$pdo->exec('a'); Foo::system('b'); echo 'unlink(\"a\")'; // unlink('b')\n ?> unlink('c')", ""),
    ]);
}

#[rustfmt::skip]
#[test]
fn awk() {
    check("awk", &[
        ("BEGIN { system(\"rm -rf src\") }", "sh rm -rf src"),
        ("{ d = \"a\"; system(\"rm \" d \"/\" $1) }", "sh rm a/…"),
        ("/x/ { print $1, $2 > \"out\"; printf(\"a\") >> \"log\" }", "write out; append log"),
        ("{ print \"rm \" $1 | \"sh\" }", "sh echo 'rm …' | sh"),
        ("BEGIN { while ((\"ls \" \"a\" | getline line) > 0) print line }", "sh ls a"),
        ("BEGIN { printf \"\" > \"a\" }", "empty a"),
        ("$1 > 100 { print $2 }; { if ($1 > 1) print ($2 > 3) }", ""),
        ("/system(\"a\")/ { print \"system(1) > b | c\" } # system(\"d\")", ""),
        ("{ print $1 }\n$2 > 3", ""),
    ]);
}

#[rustfmt::skip]
#[test]
fn applescript() {
    check("applescript", &[
        ("do shell script \"rm -rf ~/.ssh\" with administrator privileges", "sh rm -rf ~/.ssh"),
        ("set p to \"a b\"\nDo Shell Script \"rm \" & quoted form of p", "sh rm 'a b'"),
        ("tell application \"Terminal\" to do script \"ls\"", "sh ls"),
        ("display dialog \"do shell script\" -- do shell script \"a\"", ""),
    ]);
}
