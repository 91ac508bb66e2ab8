title: DB-API drivers, SQLAlchemy, PyMongo and LDAP
languages: [python]

types:
  - {value: ["sqlite3.connect", pyodbc.connect, qmark.cursor], type: qmark}
  - {value: "{psycopg,psycopg2,pymysql,MySQLdb,connector}.connect.cursor", type: percent}

sinks:
  - {flaw: sql-injection, call: qmark.execute, placeholder: "?"}
  - {flaw: sql-injection, call: percent.execute, placeholder: "%s"}
  - flaw: sql-injection
    call: ["{cursor,cur,conn,connection,db,get_db,session,engine,qmark,percent}.{execute,executemany,executescript}", "*.{executescript,exec_driver_sql,execute_sql}",
           "{sqlalchemy,SQLAlchemy,sql,expression,db}.{text,literal_column}", "pandas.{read_sql,read_sql_query}"]
    argument: [0, sql, query, statement]
  - flaw: sql-injection
    call: "*.{execute,executemany,query,fetch,fetchrow,fetchval,fetch_all,fetch_one,raw,sql,prepare,mogrify,run}"
    argument: [0, sql, query]
    shape: sql
  - flaw: nosql-injection
    call: "*.{find,find_one,find_one_and_update,find_one_and_delete,update_one,update_many,delete_one,delete_many,count_documents,aggregate}"
    mentions: [pymongo, motor, mongo, MongoClient, flask_pymongo]
    shape: filter
  - {flaw: nosql-injection, assign: ["*.$where", "*.__raw__"]}
  - {flaw: ldap-injection, call: "*.{search_s,search_st,search_ext_s}", argument: [0, 2, filterstr]}
  - {flaw: ldap-injection, call: "*.{search,paged_search}", mentions: [ldap, ldap3], argument: [1, search_filter], shape: built, unless: {argument: receiver, is: re}}
  - {flaw: ldap-injection, call: ["ldap3.Connection.search", standard.paged_search], argument: [1, search_filter]}
  - {flaw: ldap-injection, call: ["*.{search,search_ext}"], argument: [1, 2, search_filter, filterstr], when: {argument: [1, 2, search_filter, filterstr], is: "(*=*)"},
     unless: {argument: receiver, is: re}}
  - {flaw: sql-injection, call: "query.{filter,having}", when: {is: ["*=*", "* like *"]}, shape: built}
  - {flaw: sql-injection, call: [peewee.SQL, "duckdb.{sql,execute,query}", "*.{execute_query,execute_query_dict,copy_expert}"]}
  - {flaw: nosql-injection, call: "*.{delete_one,delete_many,update_one,replace_one,find_one_and_replace}", argument: filter, shape: filter}
  - {flaw: nosql-injection, call: "*.{find,find_one}", when: {is: [json, get_json]}, mentions: [pymongo, motor, flask_pymongo], unless: {is: "<object>"}}
  - {flaw: sql-injection, call: sql.SQL, shape: built}

sanitisers:
  - {call: "sql.{Identifier,Literal}", for: sql-injection}
  - {call: "*.ObjectId"}
  - {call: "*.{escape_filter_chars,escape_dn_chars,escape_rdn,filter_format}", for: ldap-injection}

propagators:
  - {call: sql.SQL, does: same, argument: 0}

reads:
  - call: "*.{get,get_or_404,first,first_or_404,one,one_or_none,all,last,latest,scalar,scalars,scalar_one,paginate,filter,filter_by,exclude,order_by}"
    when: {argument: receiver, is: [query, objects, session, db, filter, filter_by, order_by, execute, select_related, prefetch_related, limit, exec]}
  - {call: "*.find", mentions: [pymongo, flask_pymongo, motor], unless: {is: "<literal>"}}
  - call: ["*.{get_object_or_404,get_list_or_404,find_one}", session.query]

writes:
  - call: ["{session,db,Session,AsyncSession}.{add,add_all,merge}", "objects.{create,get_or_create,update_or_create}", "*.{insert_one,update_one}", "{filter,filter_by}.update"]
    argument: all
  - {call: "*.save", argument: receiver}

examples:
  - failing: |
      import ldap, pymongo, sqlite3
      from flask import request
      from sqlalchemy import text
      def view(store, users, directory):
          name = request.args.get("name")
          cursor = sqlite3.connect("a.db").cursor()
          cursor.execute("SELECT * FROM users WHERE name = '" + name + "'")  # finding: sql-injection
          store.execute("DELETE FROM users WHERE name = '{}'".format(name))  # finding: sql-injection
          text(f"name = {name}")  # finding: sql-injection
          users.find_one({"name": request.json["name"]})  # finding: nosql-injection
          directory.search_s("dc=a", 2, "(uid=%s)" % name)  # finding: ldap-injection
    passing: |
      import pymongo, sqlite3
      from flask import request
      COLUMNS = {"name": "name", "age": "age"}
      def view(users):
          name = request.args.get("name")
          cursor = sqlite3.connect("a.db").cursor()
          cursor.execute("SELECT * FROM users WHERE name = ?", (name,))
          cursor.execute("SELECT * FROM users ORDER BY " + COLUMNS[name])
          cursor.execute("SELECT * FROM users LIMIT %s" % request.args.get("n", type=int))
          users.find_one({"name": name})
          if name in ("name", "age"):
              cursor.execute("SELECT * FROM users ORDER BY " + name)
