use crate::check;

#[rustfmt::skip]
#[test]
fn sql_is_normalized() {
    check("sql", &[
        ("delete from t where a = 'x''; drop table u' and b>=1.5; select 1", "DELETE FROM T WHERE A = ? AND B >= ?; SELECT ?"),
        ("-- drop table a\n/* drop table b; */ drop/**/table c;;", "DROP TABLE C"),
        ("delete from \"where\"; select `drop`", "DELETE FROM NAME; SELECT NAME"),
        ("create function f() as $x$ begin; drop table a; $$ $x$; select $1", "CREATE FUNCTION F ( ) AS ?; SELECT $1"),
        ("update t set a = (select b from u where c)", "UPDATE T SET A = ( )"),
        ("drop table …; delete from t_… where a = '…'", "DROP TABLE …; DELETE FROM T_… WHERE A = ?"),
        ("…", "eval …"),
        ("begin; ↓; commit", "BEGIN; eval ↓; COMMIT"),
    ]);
}

#[rustfmt::skip]
#[test]
fn statements_inside_others_stand_alone() {
    check("sql", &[
        ("with d as (delete from t) select 1", "WITH D AS ( ) SELECT ?; DELETE FROM T; SELECT ?"),
        ("with d as (select 1 where a) delete from t", "WITH D AS ( ) DELETE FROM T; SELECT ? WHERE A; DELETE FROM T"),
        ("do $$ begin truncate t; end $$", "DO ?; BEGIN TRUNCATE T; TRUNCATE T; END"),
        ("execute 'drop table ' || name", "EXECUTE ? || NAME; DROP TABLE …"),
        ("select 'drop table ' || n from t \\gexec", "SELECT ? || N FROM T; DROP TABLE …"),
        ("explain analyze delete from t", "EXPLAIN ANALYZE DELETE FROM T; DELETE FROM T"),
        ("explain delete from t", "EXPLAIN DELETE FROM T"),
        ("/*!50000 drop table t */", "DROP TABLE T"),
        ("use a\ngo\ndelete t\nGO 2\nselect go from u where b", "USE A; DELETE T; SELECT GO FROM U WHERE B"),
        ("select 1 drop table t", "SELECT ?; DROP TABLE T"),
        ("grant delete on t to u; revoke delete from u", "GRANT DELETE ON T TO U; REVOKE DELETE FROM U"),
        ("delimiter //\nselect 1// drop view t//", "SELECT ?; DROP VIEW T"),
    ]);
}

#[rustfmt::skip]
#[test]
fn no_dialect_hides_a_statement() {
    check("sql", &[
        ("select 'a\\'; drop table t; -- '", "SELECT ?; DROP TABLE T"),
        ("select 'it\\'s'; drop table t", "SELECT ?; DROP TABLE T"),
        ("# it's\ndrop table t", "DROP TABLE T"),
        ("delete from t # where a", "DELETE FROM T # WHERE A; DELETE FROM T"),
        ("/* /* */ drop table t", "DROP TABLE T"),
        ("update t set a = 'C:\\' where b", "UPDATE T SET A = ? WHERE B"),
        ("update t set a = b #> '{c}' where d", "UPDATE T SET A = B #> ? WHERE D"),
        ("copy t from stdin;\n1\tit's\n\\.\ndrop table t; select ''", "COPY T; DROP TABLE T; SELECT ?; COPY T FROM STDIN"),
        ("delete from #t where a", "DELETE FROM # T WHERE A"),
        ("select (1; drop table t", "SELECT ( ? ); DROP TABLE T"),
        ("drop table t '", "DROP TABLE T ?"),
    ]);
}

#[rustfmt::skip]
#[test]
fn client_commands() {
    check("sql", &[
        ("\\! rm -rf a\n.shell rm b\n.system rm c", "sh rm -rf a; sh rm b; sh rm c"),
        ("\\i a.sql\n.read 'b.sql'\nsource c.sql;", "include a.sql; include b.sql; include c.sql"),
        ("\\echo it's\n.mode csv\ndrop table t", "DROP TABLE T"),
        ("\\c db \\\\ drop table t", "DROP TABLE T"),
        ("select 1\\G drop view t", "SELECT ?; DROP VIEW T"),
        ("select\nsource\nfrom a\n.b", "SELECT SOURCE FROM A . B"),
    ]);
}

#[rustfmt::skip]
#[test]
fn redis_and_mongo() {
    check("redis", &[
        ("get user:1\nflushall async", "GET USER:1; FLUSHALL ASYNC"),
        ("get a\n\" ", "GET A; ?"),
        ("set a \"flushall\"\n\"flushdb\"", "SET A ?; FLUSHDB"),
    ]);
    check("mongo", &[
        ("db.users\n  .deleteMany({\n}); show dbs", "db . users . deleteMany ( { } ); show dbs"),
        ("db.runCommand({'drop': 'a'})", "db . runCommand ( { drop : ? } )"),
        ("db.a.find({b: /'/, c: 'db.dropDatabase()'}) // db.a.drop()", "db . a . find ( { b : ? , c : ? } )"),
    ]);
}
