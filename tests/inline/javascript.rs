use crate::check;

#[rustfmt::skip]
#[test]
fn calls_are_reported_with_their_target() {
    check("javascript", &[
        ("require('fs').rmSync('src', {recursive: true, force: true})", "delete -r src"),
        ("fs.rmSync('a', {recursive: false}); fs.rmSync('b', options); fs.rm('c', () => {})", "delete a; delete -r b; delete c"),
        ("await require('node:fs').promises.rm('a')", "delete a"),
        ("const {rmSync, unlinkSync: u} = require('fs'); rmSync('a'); u('b')", "delete a; delete b"),
        ("import f, { rm as r } from 'node:fs/promises'\nawait r('a')\nf.unlink('b')", "delete a; delete b"),
        ("import * as cp from 'child_process'; cp.exec('ls', {cwd: 'x'})", "sh ls in x"),
        ("import {\n  exec,\n} from 'node:child_process'\nconst run = promisify(exec); run('ls')", "sh ls"),
        ("const {rm} = await import('fs/promises'); rm('a')", "delete a"),
        ("import('fs').then(f => f.rm('a'))", "delete a"),
        ("const require = createRequire(import.meta.url); require('fs').rm('a')", "delete a"),
        ("fs['rmSync']('a')", "delete a"),
        ("const cwd = 'x'; spawnSync('rm', ['-rf', 'a'], {cwd}); spawnSync('rm', ['b'], {shell: true})", "run rm,-rf,a in x; sh rm b"),
        ("import {$} from 'bun'; const d = 'a'; await $`rm -rf ${d}`; Bun.$`ls`", "sh rm -rf a; sh ls"),
        ("const a = ['push']; if (x) a.unshift('-C', 'd'); spawnSync('git', a)", "run git,push; run git,-C,d,push"),
        ("require('shelljs').rm('-rf', 'a')", "run rm,-rf,a"),
        ("Bun.spawn({cmd: ['rm', 'a']}); new Deno.Command('rm', {args: ['b']})", "run rm,a; run rm,b"),
        ("await Deno.remove('a', {recursive: true}); await Bun.file('b').delete()", "delete -r a; delete b"),
        ("fs.writeFileSync('a', s); fs.writeFileSync('b', ''); fs.writeFileSync('c', s, {flag: 'a'})", "write a; empty b; append c"),
        ("fs.closeSync(fs.openSync('a', 'w')); fs.renameSync('b', 'c')", "empty a; move b c"),
        ("eval('fs.rmSync(\"a\")'); new Function('x', code); eval(atob(x))", "delete a; eval …; eval ¤"),
        ("fetch(u).then(r => r.text()).then(eval)", "eval ↓"),
        ("eval(fs.readFileSync(0, 'utf8'))", "eval ↓"),
    ]);
}

#[rustfmt::skip]
#[test]
fn look_alikes_and_data_report_nothing() {
    check("javascript", &[
        ("set.delete(1); el.remove(); s.replace(a, b)", ""),
        ("// fs.rmSync('a')\n/* execSync('b') */ const s = `fs.rmSync('c')`", ""),
        ("const r = /fs.rmSync('a')[/]/; x = a / b / c", ""),
        ("function execSync(c) {}\nexecSync('a')", ""),
        ("import { rm } from './list.js'; rm('a')", ""),
        ("class A { eval(x) { return x } }; const o = { eval(x): void {} }", ""),
        ("page.$eval('a'); $('a').remove(); redis.eval(x)", ""),
    ]);
}

#[rustfmt::skip]
#[test]
fn values_are_followed() {
    check("javascript", &[
        ("console.log(`${fs.rmSync('a')}`)", "delete a"),
        ("x = /'/; fs.rmSync('a'); y = n / 2; fs.rmSync('b') / 3", "delete a; delete b"),
        ("fs.rmSync(path.join(os.homedir(), '.ssh')); fs.rmSync(process.env.HOME + '/a')", "delete /home/me/.ssh; delete /home/me/a"),
        ("fs.rmSync(path.resolve(__dirname, '..', 'dist'))", "delete /app/bin/../dist"),
        ("const d = fs.mkdtempSync(path.join(os.tmpdir(), 'x-')); fs.rmSync(d)", "delete /tmp/x-§"),
        ("const [a, b] = process.argv.slice(2); fs.rmSync(b); fs.rmSync(process.argv[2])", "delete two; delete one"),
        ("['a', 'b'].forEach(d => fs.rmSync(d))", "delete a; delete b"),
        ("for (const d of ['a', 'b']) fs.rmSync(d)", "delete a; delete b"),
        ("const ds = ['a', 'b']; for (let i = 0; i < 2; i++) { fs.rmSync(ds[i]) }", "delete a; delete b"),
        ("fs.readdirSync('d')\n  .filter(f => f.endsWith('.log'))\n  .forEach(f => fs.unlinkSync(`d/${f}`))", "delete glob d/*.log"),
        ("for (const f of fs.readdirSync('.')) if (path.extname(f) === '.map') fs.rmSync(f)", "delete glob *.map"),
        ("fs.readdirSync('.').filter(f => f !== 'src').forEach(f => fs.rmSync(f))", "delete glob *"),
        ("fs.rmSync(new URL('../dist', import.meta.url)); (0, fs.rmSync)('a')", "delete /app/bin/../dist; delete a"),
        ("let p = 'a'; if (c) p = 'b'; fs.rmSync(p)", "delete a; delete b"),
        ("let p = 'a'; c && (p = 'b'); fs.rmSync(p)", "delete a; delete b"),
        ("const p = 'a'; { const p = 'b' } fs.rmSync(p)", "delete a"),
        ("clean('a'); function clean(d) { fs.rmSync(d) }", "delete a"),
        ("const sh = (c: string): string => execSync(c); const c: string = 'ls'; sh(c)", "sh ls"),
        ("(async () => { try { await fs.promises.rm('a') } catch (e) { fs.rmSync('b') } })()", "delete a; delete b"),
        ("const o = {dir: 'a'}; o.dir = 'b'; fs.rmSync(o.dir)", "delete a; delete b"),
        ("fs.rmSync(process.env.OUT || 'dist')", "delete …; delete dist"),
    ]);
}
