title: database/sql, sqlx, pgx, GORM and MongoDB
languages: [go]

sinks:
  - {flaw: sql-injection, call: "{sql,sqlx}.{DB,Tx,Open,Connect}.{Query,QueryRow,Queryx,QueryRowx,Exec,MustExec,Prepare}"}
  - {flaw: sql-injection, call: "{sql,sqlx}.{DB,Tx,Conn,Open}.{QueryContext,QueryRowContext,ExecContext,PrepareContext}", argument: 1}
  - flaw: sql-injection
    call: &runs "*.{Query,QueryRow,Queryx,QueryRowx,Exec,MustExec,Prepare,QueryContext,QueryRowContext,ExecContext,PrepareContext,NamedExec,Raw}"
    shape: sql
  # After a context comes the statement; after a statement, a bound value.
  - {flaw: sql-injection, call: *runs, argument: 1, shape: sql, unless: {is: "<literal>"}}
  - {flaw: sql-injection, call: ["{pgx.Conn,pgx.Connect,pgx.Tx,pgxpool.Pool,pgxpool.New}.{Query,QueryRow,Exec}", "sqlx.{DB,Tx,Open,Connect}.{Get,Select}"], argument: 1}
  - {flaw: sql-injection, call: "gorm.DB.{Where,Or,Not,Having,Exec,Table,Select}", shape: html}
  - {flaw: sql-injection, call: "*.Where", when: {is: ["*=*", "* like *"]}, shape: built}
  - {flaw: nosql-injection, call: &finds "*.{Find,FindOne,FindOneAndUpdate,UpdateOne,UpdateMany,DeleteOne,DeleteMany,CountDocuments}", argument: 1, when: {argument: 1, is: [bson.M, bson.D]}}
  - {flaw: nosql-injection, call: *finds, argument: 1, when: {argument: 1, is: $where}, shape: deep}
  - {flaw: sql-injection, call: "*.{Get,Select}", argument: 1, when: {argument: 1}, shape: sql}
  - {flaw: sql-injection, call: "*.{GetContext,SelectContext}", argument: 2, shape: sql}
  - {flaw: sql-injection, call: "*.{Where,And,Or,Not,Having,Joins}", shape: built, mentions: [gorm, xorm, squirrel]}
  - {flaw: sql-injection, call: "*.{Order,OrderBy}", mentions: [gorm, xorm, squirrel], shape: order}
  - {flaw: sql-injection, call: "*.{Group,Raw}", mentions: [gorm, xorm, squirrel], unless: {is: "/*"}}
  - {flaw: nosql-injection, assign: "*.$where"}
  - {flaw: sql-injection, call: [squirrel.Expr, gorm.Expr, "goqu.{L,Literal}", dbx.NewExp, "*.{NewQuery,NewRaw,OrderExpr,ColumnExpr}"], shape: built}
  - {flaw: sql-injection, call: "*.{Select,Table,Distinct,Pluck,SQL}", shape: built, mentions: [gorm, xorm, squirrel]}
  - {flaw: sql-injection, call: "*.{NamedQuery,QueryxContext,QueryRowxContext,MustExecContext,NamedExecContext,Preparex,Queue}", argument: [0, 1], shape: sql}
  # An inline condition that is a string is SQL, even where a number is expected.
  - {flaw: sql-injection, call: "*.{First,Take,Last,Find,Delete}", argument: 1, shape: html, when: {is: "<object>"}, mentions: gorm,
     fix: "Convert the id to a number, or pass `\"id = ?\"` before it."}
  - {flaw: sql-injection, call: "*.InnerJoins", mentions: gorm}
  - {flaw: sql-injection, call: "*.{GroupBy,Join,LeftJoin,InnerJoin,From,Suffix}", shape: built, mentions: squirrel, unless: {argument: receiver, is: [strings, path, filepath, errors, bytes]}}
  - {flaw: sql-injection, call: [builder.Expr, "bun.{Safe,SafeQuery}", pg.Safe], assign: clause.Expr.SQL}

reads:
  - {call: "*.{First,Find,Take,Last}", to: 0, mentions: [gorm]}
  - {call: "*.Scan", to: all}

writes:
  - {call: "*.{Create,Save,Updates}", argument: 0, mentions: [gorm]}

types:
  - {value: "{sql,sqlx}.{DB,Open,Conn}.{Begin,BeginTx,Beginx,BeginTxx,MustBegin,Conn}", type: sql.Tx}
  - {value: [gorm.Open, "gorm.DB.{Model,Table,Where,Select,Joins,Preload,WithContext,Debug,Unscoped,Begin}"], type: gorm.DB}

guards:
  # XORM finds the row that a struct describes, so its fields are then the table's.
  - {call: "*.Get", when: {is: <object>}, unless: {argument: 1}, test: returns, for: path-traversal}

examples:
  - failing: |
      package a
      import ("database/sql"; "fmt"; "net/http")
      type server struct { db *sql.DB }
      func (s *server) find(name string) {
          s.db.Query(fmt.Sprintf("SELECT * FROM users WHERE name = '%s'", name)) // finding: sql-injection
      }
      func (s *server) handle(w http.ResponseWriter, r *http.Request) {
          s.find(r.FormValue("name"))
      }
    passing: |
      package a
      import ("database/sql"; "fmt"; "net/http"; "strconv")
      var columns = map[string]bool{"name": true}
      func handle(db *sql.DB, r *http.Request) {
          db.Query("SELECT * FROM users WHERE name = ?", r.FormValue("name"))
          id, _ := strconv.Atoi(r.FormValue("id"))
          db.Query(fmt.Sprintf("SELECT * FROM users WHERE id = %v", id))
          if order := r.FormValue("order"); columns[order] {
              db.Query("SELECT * FROM users ORDER BY " + order)
          }
      }
  - failing: |
      package a
      import ("database/sql"; "fmt"; "net/http"; "strings")
      func handle(db *sql.DB, r *http.Request) {
          var query strings.Builder
          query.WriteString("SELECT * FROM users")
          fmt.Fprintf(&query, " WHERE name = '%s'", r.FormValue("name"))
          fmt.Fprintf(&query, " LIMIT %d", 10)
          db.Query(query.String()) // finding: sql-injection
      }
    passing: |
      package a
      import ("database/sql"; "fmt"; "net/http"; "strings")
      func handle(db *sql.DB, r *http.Request) {
          var query strings.Builder
          fmt.Fprintf(&query, "SELECT * FROM users WHERE name = $%d", 1)
          db.Query(query.String(), r.FormValue("name"))
      }
