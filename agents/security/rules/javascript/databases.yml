title: SQL drivers, Sequelize, Knex, TypeORM, Prisma, Drizzle and MongoDB
languages: [javascript, typescript]

sinks:
  - {flaw: sql-injection, call: "pg.{Pool,Client}.query", argument: [0, text], placeholder: "$"}
  - {flaw: sql-injection, call: "{mysql,mysql2,promise}.{createConnection,createPool}.{query,execute}", argument: [0, sql], placeholder: "?"}
  - flaw: sql-injection
    call: ["{db,pool,connection,conn,sequelize,knex}.{query,execute,raw}", "{sequelize,Sequelize}.literal", "{sql,Prisma}.raw",
           "*.{whereRaw,orWhereRaw,havingRaw,orderByRaw,joinRaw,$queryRawUnsafe,$executeRawUnsafe}"]
    argument: [0, sql, text]
  - flaw: sql-injection
    call: "*.{query,execute,exec,run,all,get,each,prepare,raw,any,one,many,none,oneOrNone,unsafe}"
    argument: [0, sql, text, query]
    shape: sql
  - {flaw: sql-injection, call: "*.{where,andWhere,orWhere,having,orderBy}", mentions: [createQueryBuilder], shape: built}
  - {flaw: nosql-injection, assign: "*.$where", call: "*.$where"}
  - flaw: nosql-injection
    call: "*.{find,findOne,findOneAndUpdate,findOneAndDelete,findOneAndRemove,findOneAndReplace,replaceOne,updateOne,updateMany,deleteOne,deleteMany,countDocuments}"
    shape: filter
    severity: medium
  - {flaw: nosql-injection, call: "*.{update,remove}", mentions: [mongodb, mongoose, collection], unless: {argument: receiver, is: "req.*"}, shape: filter, severity: medium}
  - {flaw: sql-injection, call: "*.{groupByRaw,fromRaw,orHavingRaw,andWhereRaw}"}
  - {flaw: sql-injection, call: "*.{addOrderBy,groupBy,addSelect,andHaving}", mentions: [createQueryBuilder], shape: built}
  - {flaw: nosql-injection, call: "*.aggregate", shape: filter, severity: medium}
  - {flaw: sql-injection, call: ["Database.{all,get,run,each,exec,prepare}", "better-sqlite3.{prepare,exec}", "mssql.Request.{query,batch}"], mentions: [sqlite3, better-sqlite3, mssql]}

sanitisers:
  - call: ["*.{ObjectId,ObjectID}"]
  - {call: ["{mysql,mysql2,sqlstring}.format", "pg-format"], for: sql-injection}

# Tags of template literals, which bind or escape what is put into them.
opaque:
  - call: [sql, "*.{sql,SQL,$queryRaw,$executeRaw}", SQL, gql, "*sql*", postgres]

reads:
  - call: "*.{find,findOne,findById,findByPk,findAll,findMany,findUnique,findFirst,findOneBy,findUniqueOrThrow,findOneOrFail}"
    unless: {is: "<function>"}

writes:
  - {call: ["*.{create,save,insert,insertOne,insertMany,upsert,update}", mongoose.model], argument: all}
  - {call: "*.{updateOne,updateMany,findOneAndUpdate,findByIdAndUpdate}", argument: 1}
  - {call: "*.save", argument: receiver}

examples:
  - failing: |
      const { Pool } = require('pg');
      const store = new Pool();
      function handle(req, res) {
        store.query('SELECT * FROM users WHERE id = ' + req.params.id); // finding: sql-injection
        Users.findOne({ name: req.body.name }); // finding: nosql-injection
        Users.find({ $where: `this.age > ${req.params.age}` }); // finding: nosql-injection
      }
    passing: |
      const { Pool } = require('pg');
      const store = new Pool();
      function handle(req, res) {
        store.query('SELECT * FROM users WHERE id = $1', [req.params.id]);
        store.query(sql`SELECT * FROM users WHERE id = ${req.params.id}`);
        store.query(`SELECT * FROM users LIMIT ${parseInt(req.query.n, 10)}`);
        Users.findOne({ name: String(req.body.name), id: req.params.id });
        Users.findOne({ where: { name: req.body.name } });
      }
