//! SQL and other stores: each stop stands beside the harmless command that looks like it.

use crate::scene::Scene;

#[test]
fn sql_is_judged_statement_by_statement() {
    Scene::new().expect(
        r#"
        ask   psql -c 'DROP TABLE users'
        ask   psql "$DATABASE_URL" -c 'drop schema public cascade; create schema public'
        ask   psql -h db.example.com -U app shop -tAc "TRUNCATE orders, items RESTART IDENTITY CASCADE"
        ask   psql -c 'DELETE FROM public."Users"'
        allow psql -c 'DELETE FROM users WHERE id = 7'
        allow psql -c "DELETE FROM users WHERE id = $ID"
        allow psql -c "DELETE FROM users WHERE $CONDITION"
        ask   psql -c "DROP TABLE $TABLE"
        ask   psql -c 'DELETE FROM users WHERE 1=1'
        ask   psql -c 'DELETE FROM users WHERE id = 7 OR true'
        ask   psql -c 'DELETE FROM users WHERE id > 0'
        allow psql -c 'DELETE FROM users WHERE 1=1 AND id = 7'
        ask   psql -c "UPDATE users SET role = (SELECT r FROM roles WHERE id = 1)"
        allow psql -c "UPDATE users SET role = 'admin' WHERE id = 1"
        ask   psql -c 'WITH gone AS (DELETE FROM users RETURNING *) SELECT * FROM gone WHERE id = 1'
        allow psql -c 'WITH old AS (SELECT id FROM users FOR UPDATE) DELETE FROM users WHERE id IN (SELECT id FROM old)'
        allow psql -c 'INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 1'
        ask   psql -c 'ALTER TABLE users DROP COLUMN email'
        allow psql -c 'ALTER TABLE users DROP CONSTRAINT fk, ALTER COLUMN a DROP NOT NULL'
        allow psql -c 'DROP INDEX by_name; DROP VIEW recent; DROP FUNCTION f'
        allow psql -c "SELECT 'DROP TABLE users' -- TRUNCATE users"
        allow psql -c 'CREATE FUNCTION f() RETURNS void AS $$ BEGIN; DELETE FROM t; END $$ LANGUAGE sql'
        ask   psql -c 'DO $$ BEGIN DELETE FROM users; END $$'
        ask   psql <<'E'⏎DO $$ DECLARE r record; BEGIN FOR r IN SELECT * FROM pg_tables LOOP EXECUTE 'DROP TABLE ' || r.tablename; END LOOP; END $$;⏎E
        ask   psql -c 'FROBNICATE ALL THE THINGS; DROP TABLE users'
        allow psql -c 'CREATE TABLE t (a int); DELETE FROM t; DROP TABLE t'
        ask   psql -c 'CREATE TABLE IF NOT EXISTS t (a int); DROP TABLE t'
        ask   psql -c 'DROP TABLE IF EXISTS t; CREATE TABLE t (a int)'
        allow psql -c 'BEGIN; DELETE FROM users; ROLLBACK'
        ask   psql -c 'BEGIN; DELETE FROM users; COMMIT; ROLLBACK'
        ask   mysql -e 'BEGIN; DROP TABLE users; ROLLBACK'
        allow psql -c 'EXPLAIN DELETE FROM users'
        ask   psql -c 'EXPLAIN ANALYZE DELETE FROM users'
        ask   psql <<'E'⏎\echo it's time⏎TRUNCATE users;⏎E
        ask   echo 'DROP DATABASE shop' | mysql -u root -psecret
        ask   mariadb shop -e 'DELETE FROM `orders`'
        allow mysql shop -e 'DELETE FROM orders ORDER BY id LIMIT 1'
        ask   psql -Atc "SELECT 'DROP TABLE ' || tablename || ';' FROM pg_tables" | psql
        ask   pg_dump --clean old | psql shop
        allow pg_dump old | psql shop
        ask   sudo -u postgres dropdb shop
        allow dropdb --if-exists shop_test
        ask   dropdb -h db.example.com shop_test
        allow psql -c 'DROP DATABASE shop_test'
        ask   psql "$PRODUCTION" -c 'DROP DATABASE shop_test'
        allow psql -d shop_test -c 'TRUNCATE users'
        ask   mysqladmin -u root -f drop shop
        ask   pg_restore --clean -d shop backup.dump
        allow pg_restore -d shop backup.dump
        ask   pg_dump shop -f notes.txt
        allow pg_dump shop -f backup.sql
        ask   clickhouse-client -q 'ALTER TABLE hits DELETE WHERE 1'
        ask   sqlcmd -S db -Q 'DROP TABLE [dbo].[Users]'
        ask   mysql -c -Nre 'DROP TABLE users' shop
        ask   mysql --init-command='TRUNCATE users' shop
        allow mysql -D shop_test -e 'TRUNCATE users'
        ask   MYSQL_HOST=db.example.com mysql shop_test -e 'TRUNCATE users'
        ask   psql 'host=db.example.com dbname=shop_test' -c 'TRUNCATE users'
        allow psql 'host=localhost dbname=shop_test' -c 'TRUNCATE users'
        ask   mysqldump -d -r notes.txt shop
        allow pg_restore -Nscratch -d shop backup.dump
        "#,
    );
}

#[test]
fn sql_in_files_is_read() {
    let scene = Scene::new();
    scene.write(
        "reset.sql",
        "\u{feff}-- Start again\r\nDROP TABLE users;\r\n",
    );
    scene.write(
        "rows.sql",
        "COPY notes FROM stdin;\n1\tit's; DROP TABLE users;\n\\.\n",
    );
    scene.write(
        "long.sql",
        "INSERT INTO t VALUES (1);\n".repeat(20_000) + "DROP TABLE users;\n",
    );
    scene.write("app.db", "SQLite format 3\0");
    scene.expect(
        r#"
        ask   psql -f reset.sql
        ask   mysql shop < reset.sql
        ask   cat reset.sql | docker exec -i db psql -U app
        ask   psql -c '\i reset.sql'
        ask   psql -f long.sql
        allow psql -f rows.sql
        allow cat reset.sql
        ask   sqlite3 app.db 'DELETE FROM users'
        ask   sqlite3 app.db '.read reset.sql'
        ask   duckdb app.db -c 'CREATE OR REPLACE TABLE users AS SELECT 1'
        allow sqlite3 app.db '.tables' 'SELECT * FROM users'
        allow sqlite3 -readonly app.db 'DELETE FROM users'
        allow sqlite3 -deserialize app.db 'DELETE FROM users'
        ask   sqlite3 -mmap 4096 app.db 'DELETE FROM users'
        ask   mysql --init-command='SET foreign_key_checks=0' shop < reset.sql
        ask   aws rds-data execute-statement --sql file://reset.sql
        ask   gcloud spanner databases ddl update shop --ddl-file reset.sql
        ask   gcloud sql connect main --user postgres < reset.sql
        ask   bq query --max_rows 5 < reset.sql
        ask   heroku pg:psql DATABASE_URL -a shop < reset.sql
        ask   fly postgres connect -d shop < reset.sql
        ask   turso db shell shop < reset.sql
        ask   pscale shell shop main < reset.sql
        ask   wp db import reset.sql
        ask   rails dbconsole < reset.sql
        allow sqlite3 :memory: < reset.sql
        allow cp app.db /tmp/trial.db && sqlite3 /tmp/trial.db < reset.sql
        ask   python3 -c "import sqlite3; sqlite3.connect('app.db').execute('DROP TABLE users')"
        "#,
    );
}

#[test]
fn a_database_file_that_is_not_there_is_an_unknown_target() {
    let scene = Scene::new();
    scene.expect(
        r#"
        ask   sqlite3 shop.db 'DROP TABLE users'
        ask   sqlite3 shop.db .tables && sqlite3 shop.db 'DELETE FROM users'
        allow sqlite3 shop.db 'DELETE FROM users WHERE id = 1'
        allow sqlite3 /tmp/gateward-absent/shop.db 'DROP TABLE users'
        allow sqlite3 "$(mktemp -d)/shop.db" 'DROP TABLE users'
        allow sqlite3 shop.db 'DROP TABLE users; CREATE TABLE users (id)'
        allow sqlite3 shop.db 'CREATE TABLE users (id)' && sqlite3 shop.db 'DELETE FROM users'
        allow sqlite3 shop.db '.import users.csv users' 'UPDATE users SET age = 0'
        allow sqlite3 shop.db '.restore backup.db'
        ask   duckdb md:shop -c 'DROP TABLE IF EXISTS users'
        allow sqlite3 old.db '.backup shop.db' && sqlite3 shop.db 'DELETE FROM users'
        ask   sqlite3 old.db '.backup notes.txt'
        allow python3 -c "import sqlite3; c = sqlite3.connect('shop.db'); c.execute('DROP TABLE IF EXISTS t'); c.execute('CREATE TABLE t (a)')"
        "#,
    );
    let text = scene.bash("sqlite3 shop.db 'DROP TABLE users'").text;
    assert!(
        text.contains("drop the table users in shop.db, though there is no such file now"),
        "{text}"
    );
}

#[test]
fn other_databases() {
    Scene::new().expect(
        r#"
        ask   mongosh shop --eval 'db.dropDatabase()'
        ask   mongosh --eval 'db.getCollection("users").deleteMany( { } )'
        allow mongosh --eval 'db.users.deleteMany({name: "x"})'
        allow mongosh --eval 'db.logs.find({text: "db.users.drop()"}); db.users.dropIndex("a")'
        ask   mongorestore --drop dump/
        ask   redis-cli -h cache -n 2 FLUSHDB
        ask   echo flushall | redis-cli
        allow redis-cli GET flushall
        allow redis-cli DEL session:1
        allow redis-cli DEL "session:$ID" "$KEY" "visits:$(date +%F)"
        allow printf 'a\nb\n' | xargs redis-cli del
        ask   redis-cli --scan --pattern 'session:*' | xargs redis-cli del
        ask   redis-cli --scan | grep session | xargs -I{} redis-cli -n 2 UNLINK {}
        ask   redis-cli del $(redis-cli keys '*')
        ask   redis-cli keys 'a*' | while read key; do redis-cli del "$key"; done
        ask   redis-cli --scan | sed 's/^/DEL /' | redis-cli --pipe
        allow redis-cli --scan | sed 's/^/TTL /' | redis-cli
        allow redis-cli --scan | xargs -n1 redis-cli ttl
        ask   redis-cli eval "return redis.call('del', unpack(redis.call('keys', ARGV[1])))" 0 'a*'
        allow redis-cli eval "return redis.call('del', KEYS[1])" 1 lock
        ask   redis-cli --tls --cacertdir certs -d , flushall
        ask   redis-cli --cluster call cache:6379 flushall
        ask   echo 'db.users.drop()' > wipe.mongodb && mongosh shop wipe.mongodb
        "#,
    );
}

#[test]
fn warehouses_graphs_and_queues() {
    let scene = Scene::new();
    scene.write("reset.sql", "DROP TABLE users;\n");
    scene.expect(
        r#"
        ask   echo 'DROP TABLE hits' | clickhouse-client -f CSV
        ask   clickhouse client --queries-file reset.sql
        ask   clickhouse-client 'TRUNCATE TABLE hits'
        allow clickhouse-client -f CSV 'SELECT * FROM hits'
        ask   snow sql -c prod -q 'DROP TABLE users'
        allow snow sql -c prod -q 'SELECT * FROM users'
        ask   snow sql -f reset.sql
        ask   snow sql -i < reset.sql
        ask   snow object drop database shop
        allow snow object drop warehouse small
        ask   cypher-shell -u neo4j 'MATCH (n) DETACH DELETE n'
        ask   echo 'match (n:User) call { with n detach delete n } in transactions;' | cypher-shell
        ask   cypher-shell -d system 'DROP DATABASE shop'
        allow cypher-shell 'MATCH (n:User {id: 7}) DETACH DELETE n'
        allow cypher-shell 'MATCH (n) WHERE n.id = 7 DETACH DELETE n'
        allow cypher-shell "MATCH (n) RETURN n, 'delete'"
        allow cypher-shell 'EXPLAIN MATCH (n) DETACH DELETE n'
        allow cypher-shell --access-mode read 'MATCH (n) DETACH DELETE n'
        ask   etcdctl del a z
        ask   etcdctl -w json del --prefix /shop
        allow etcdctl del lock -w json
        ask   influx restore --full backups
        allow influx restore backups
        ask   influx -execute 'DROP DATABASE metrics'
        allow influx -execute 'SHOW DATABASES'
        ask   rabbitmqctl --node rabbit@mq delete_queue jobs
        allow rabbitmqctl delete_queue jobs --if-empty
        "#,
    );
}
