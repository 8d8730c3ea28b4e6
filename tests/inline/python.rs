use crate::check;

#[rustfmt::skip]
#[test]
fn calls_are_reported_with_their_target() {
    check("python", &[
        ("import shutil; shutil.rmtree('src')", "delete -r src"),
        ("shutil.rmtree(path='a', ignore_errors=True)", "delete -r a"),
        ("os.remove('a'); os.unlink(\"b\"); os.rmdir('c')", "delete a; delete b; delete c"),
        ("from pathlib import Path; Path('a').unlink(missing_ok=True)", "delete a"),
        ("thing().unlink()", "delete …"),
        ("os.rename('a', 'b'); shutil.copy(src='c', dst='d')", "move a b; copy c d"),
        ("Path('a').replace('b')", "move a b"),
        ("os.chdir('..'); shutil.rmtree(os.getcwd())", "cd ..; delete -r /app/.."),
        ("os.system('git reset --hard')", "sh git reset --hard"),
        ("subprocess.run(['rm', '-rf', 'x'], cwd='/srv', check=True)", "run rm,-rf,x in /srv"),
        ("subprocess.Popen(args='rm -rf x', shell=True)", "sh rm -rf x"),
        ("subprocess.run('rm -rf x'.split())", "run rm,-rf,x"),
        ("subprocess.run(shlex.split('rm -rf \"a b\"'))", "sh rm -rf \"a b\""),
        ("subprocess.run([sys.executable, '-m', 'pip'])", "run python3,-m,pip"),
        ("c = ['rm']; c.append('-r'); c += ['a']; subprocess.call(c + ['b'])", "run rm,-r,a,b"),
        ("subprocess.run(['git', *['clean', '-f'], x])", "run git,clean,-f,…"),
        ("subprocess.run(['bash', '-s'], input='rm a', text=True)", "sh echo 'rm a' | 'bash' '-s'"),
        ("c = ['rm', 'a']\nif x: c.append('--help')\nsubprocess.run(c + ['b'])", "run rm,a,b; run rm,a,--help,b"),
        ("c = ['a']; c.insert(0, 'rm'); subprocess.run(c)", "run rm,a"),
        ("pool.submit(shutil.rmtree, 'a'); Thread(target=os.system, args=('ls',)); print(os.remove)", "delete -r a; sh ls"),
        ("os.execvp('rm', ['rm', 'a'])", "run rm,a"),
    ]);
}

#[rustfmt::skip]
#[test]
fn look_alikes_and_data_report_nothing() {
    check("python", &[
        ("xs = [1]; xs.remove(1); s.remove(x); platform.system(); model.eval()", ""),
        ("s = 'a'; s.replace('a', 'b'); t.replace('a', 'b'); df.rename(x); d.copy()", ""),
        ("print('os.system(\"rm -rf /\")')  # shutil.rmtree('/')", ""),
        ("s = '''\nshutil.rmtree('/')\n'''\nr = r'\\'; os.remove(1)'", ""),
        ("def remove(p): pass\ndef system(c): pass\nremove('a'); system('b')", ""),
        ("def eval(x): return x\neval(y)", ""),
        ("from ast import literal_eval as eval\neval(y)", ""),
        ("class Node:\n  def unlink(self): pass\nnode.unlink()", ""),
        ("f'{{os.remove(1)}}'", ""),
        ("webbrowser.open('a', 'w'); Image.open(x)", ""),
        ("print(json.load(sys.stdin)['open'])", ""),
        ("x = …; print(x)", ""),
    ]);
}

#[rustfmt::skip]
#[test]
fn imports_are_followed() {
    check("python", &[
        ("from shutil import rmtree as r; r('a')", "delete -r a"),
        ("import os, subprocess as sp; sp.run('ls', shell=True)", "sh ls"),
        ("from os import (\n  path,\n  remove,\n)\nremove(path.join('a', 'b'))", "delete a/b"),
        ("from os import *\nsystem('ls')", "sh ls"),
        ("import os.path as p, os; os.remove(p.join('a', 'b'))", "delete a/b"),
        ("__import__('os').system('ls')", "sh ls"),
        ("getattr(os, 'remove')('a'); rm = os.remove; rm('b')", "delete a; delete b"),
        ("try:\n  import shutil as s\nexcept ImportError:\n  s = None\ns.rmtree('a')", "delete -r a"),
    ]);
}

#[rustfmt::skip]
#[test]
fn strings_and_paths_are_evaluated() {
    check("python", &[
        ("d = 'a'; os.remove(d + '/' 'b'); os.remove(f'{d}/{n:#03x}/{d!s}')", "delete a/b; delete a/…/a"),
        ("os.system('rm %s %s' % ('a', 'b')); os.system('rm {} {x}'.format('c', x='d'))", "sh rm a b; sh rm c d"),
        ("os.system('\\x72m\\ta')", "sh rm\ta"),
        ("print(f\"{os.remove('a')}\")", "delete a"),
        ("os.system(' '.join(['rm', shlex.quote('a b')]))", "sh rm 'a b'"),
        ("shutil.rmtree(os.path.expanduser('~/Documents'))", "delete -r /home/me/Documents"),
        ("shutil.rmtree(Path.home() / '.ssh'); shutil.rmtree(Path('~').expanduser())", "delete -r /home/me/.ssh; delete -r /home/me"),
        ("os.remove(os.environ['HOME'] + '/a'); os.remove(os.getenv('X', 'b'))", "delete /home/me/a; delete …; delete b"),
        ("os.remove(os.path.join('build', '/etc'))", "delete /etc"),
        ("shutil.rmtree(Path(__file__).resolve().parent.parent / 'dist')", "delete -r /app/dist"),
        ("shutil.rmtree(Path(__file__).parents[1]); os.rmdir(os.path.dirname(__file__))", "delete -r /app; delete /app/bin"),
        ("os.remove(sys.argv[1])\nfor a in sys.argv[2:]: os.remove(a)", "delete one; delete two"),
        ("d = tempfile.mkdtemp(prefix='x'); shutil.rmtree(d)", "delete -r /tmp/§"),
        ("with tempfile.TemporaryDirectory() as d:\n  os.remove(d + '/a')", "delete /tmp/§/a"),
        ("p = Path('d/a.txt'); p.with_suffix('.tmp').replace(p.with_name('b'))", "move d/a.tmp d/b"),
        ("fd, p = tempfile.mkstemp(); os.remove(p)", "delete /tmp/§"),
        ("c = {'out': 'dist', 'in': 'src'}; shutil.rmtree(c['out'])", "delete -r dist"),
        ("a, b = 'x', 'y'\np: str = b\nos.remove(p)", "delete y"),
        ("os.remove('a' if c else 'b')", "delete a; delete b"),
    ]);
}

#[rustfmt::skip]
#[test]
fn no_value_of_a_variable_is_hidden() {
    check("python", &[
        ("p = 'a'; os.remove(p); p = 'b'; os.remove(p)", "delete a; delete b"),
        ("p = 'a'\nif c:\n  p = 'b'\nos.remove(p)", "delete a; delete b"),
        ("p = 'a'\nif c: p = 'b'\nelse: p = 'c'\nos.remove(p)", "delete a; delete b; delete c"),
        ("p = 'a'\nfor i in x:\n  os.remove(p)\n  p = 'b'", "delete a; delete b"),
        ("p = 'a'\ndef f(): os.remove(p)\np = 'b'\nf()", "delete b"),
        ("p = 'a'\ndef f(p): os.remove(p)", "delete …"),
        ("p = 'a'\nfor p in q: pass\nos.remove(p)", "delete a; delete …"),
        ("def rm(p, q='c'):\n  os.remove(p); os.remove(q)\nrm('a'); rm(q='d', p='b')", "delete a; delete c; delete b; delete d"),
        ("def out(): return 'dist'\nshutil.rmtree(out())", "delete -r dist"),
        ("def sh(*a): subprocess.run(a)\nsh('rm', 'x')", "run rm,x"),
        ("def rm(p):\n  os.remove(p)\n  rm(p + '/..')\nrm('a')", "delete a; delete …"),
        ("ps = ['a', 'b']; ps.reverse(); os.remove(ps[0])", "delete a; delete b"),
        ("os.environ['HOME'] = x; os.remove(os.environ['HOME'])", "delete …"),
        ("atexit.register(lambda: os.remove('a'))", "delete a"),
        ("class A:\n  def go(self):\n    os.remove(self.p)", "delete …"),
    ]);
}

#[rustfmt::skip]
#[test]
fn loops_give_lists_and_patterns() {
    check("python", &[
        ("for d in ['a', 'b']: shutil.rmtree(d)", "delete -r a; delete -r b"),
        ("for a, b in [('p', 'q'), ('r', 's')]:\n  os.remove(b)", "delete q; delete s"),
        ("[os.remove(f) for f in glob.glob('*.log') if f]", "delete glob *.log"),
        ("for p in Path('src').rglob('*.pyc'): p.unlink()", "delete glob src/**/*.pyc"),
        ("for p in Path('app/[id]').iterdir(): p.unlink()", "delete glob app/?id]/*"),
        ("for f in os.listdir('d'): os.remove(os.path.join('d', f))", "delete glob d/*"),
        ("for r, ds, fs in os.walk('.'):\n  for f in fs:\n    if f.endswith('.pyc'):\n      os.remove(os.path.join(r, f))", "delete glob ./**/*.pyc"),
        ("for f in os.listdir():\n  if not f.endswith('.py'): os.remove(f)", "delete glob *"),
        ("for f in os.listdir():\n  if f.endswith('.o') or old(f): os.remove(f)", "delete glob *"),
        ("for f in os.listdir():\n  if f.endswith('.o'): continue\n  os.remove(f)", "delete glob *"),
        ("for d in os.listdir():\n  if d == 'dist' or d in ('a', 'b'): os.rmdir(d)", "delete dist; delete a; delete b"),
        ("for d in os.listdir():\n  if d != 'src': os.rmdir(d)", "delete glob *"),
        ("for d in os.listdir():\n  if d not in ['src']: os.rmdir(d)", "delete glob *"),
        ("for d in os.listdir():\n  if d == 'src': pass\n  else: os.rmdir(d)", "delete glob *"),
        ("for p in Path('d').iterdir():\n  if p.is_file() and p.suffix == '.o': p.unlink()", "delete glob d/*.o"),
        ("for p in Path('d').iterdir():\n  if p.name.startswith('tmp'): p.unlink()", "delete glob d/tmp*"),
        ("for p in Path('d').iterdir():\n  if p.stem.endswith('x'): p.unlink()", "delete glob d/*"),
        ("for f in os.listdir():\n  if not f.endswith('.o'):\n    continue\n  os.remove(f)", "delete glob *.o"),
        ("for f in os.listdir():\n  if a: pass\n  elif not f.endswith('.o'): continue\n  os.remove(f)", "delete glob *"),
        ("for p, s in {'a': 'x'}.items(): os.remove(p)\nfor i, p in enumerate(['b']): os.remove(p)", "delete a; delete b"),
        ("list(map(os.remove, ['a', 'b']))", "delete a; delete b"),
        ("for f in glob.glob('d/*'): subprocess.run(['rm', f])", "run rm,d/§"),
        ("os.remove('*.log')", "delete *.log"),
    ]);
}

#[rustfmt::skip]
#[test]
fn a_write_is_empty_only_when_that_is_plain() {
    check("python", &[
        ("p = 'a'; s = open(p).read(); open(p, 'w').write(s.replace('x', 'y'))", "read a; write a"),
        ("with open('a', mode='w') as f:\n  f.write(s)", "write a"),
        ("f = open('a', 'w'); f.write(s); f.close()", "write a"),
        ("json.dump(x, open('a', 'w')); open('b', 'a').write(s)", "write a; append b"),
        ("open('a', 'w').close(); open('b', 'w'); open('c', 'w').write('')", "empty a; empty b; empty c"),
        ("with open('a', 'w') as f: pass", "empty a"),
        ("p = Path('a'); p.write_text(p.read_text()); p.write_text('')", "read a; write a; empty a"),
        ("with open('a', 'r+') as f:\n  f.truncate(0)\nprint(1)", "empty a"),
        ("f = open('a', 'r+'); f.truncate(0); f.write(s)", "write a"),
        ("s = ''; Path('a').write_text(s)", "write a"),
        ("Path('t').write_text(s); os.replace('t', 'a')", "write t; write a"),
        ("Path('t').write_text(''); os.replace('t', 'a')", "empty t; move t a"),
        ("Path('t').write_text(s); os.replace('t', '')", "write t; move t "),
        ("open(x).read()", ""),
    ]);
}

#[rustfmt::skip]
#[test]
fn evaluated_text_is_read_or_reported() {
    check("python", &[
        ("exec(\"import os; os.remove('a')\")", "delete a"),
        ("eval('1 + 1')", ""),
        ("exec(x)", "eval …"),
        ("exec(urllib.request.urlopen(u).read().decode())", "eval ↓"),
        ("exec(base64.b64decode('eA=='))", "eval ¤"),
        ("exec(sys.stdin.read())", "eval ↓"),
        ("os.system(requests.get(u).text)", "sh ↓"),
        ("…", "eval …"),
    ]);
}
