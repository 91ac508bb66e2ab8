title: mysqli, PDO, PostgreSQL, SQLite and Doctrine
languages: [php]

sources:
  - call: ["{mysqli,mysql,pg}_fetch_{assoc,array,row,object,all}", "*.{fetch,fetchAll,fetch_assoc,fetch_array,fetch_object,fetchAssociative}",
           "wpdb.{get_row,get_results,get_var}", "get_{option,post_meta,user_meta}"]
    origin: parameter

reads:
  - call: ["{mysqli,mysql,pg}_fetch_{assoc,array,row,object,all}", "*.{fetch,fetchAll,fetch_assoc,fetch_array,fetch_object,fetchAssociative}"]

sinks:
  - {flaw: sql-injection, call: [mysql_query, mysql_unbuffered_query, mssql_query, sqlite_query]}
  - {flaw: sql-injection, call: [mysqli_query, mysqli_multi_query, mysqli_real_query, mysqli_prepare, mysqli_execute_query, mysql_db_query, sqlsrv_query, sqlsrv_prepare,
                                 oci_parse, odbc_exec, odbc_prepare, db2_exec], argument: 1}
  - {flaw: sql-injection, call: pg_query_params, argument: [0, 1], shape: sql}
  - {flaw: sql-injection, call: [pg_query, pg_send_query, pg_exec, pg_prepare], argument: last}
  - {flaw: sql-injection, call: "{PDO,mysqli,SQLite3}.{query,exec,prepare,multi_query,querySingle}"}
  - flaw: sql-injection
    call: "*.{query,exec,execute,prepare,multi_query,real_query,execute_query,select,querySingle,executeQuery,executeStatement,createQuery,createCommand,createNativeQuery,fetchAllAssociative,fetchAssociative,fetchOne}"
    shape: sql
  - {flaw: sql-injection, call: "*.{where,andWhere,orWhere,having}", shape: built}
  - {flaw: sql-injection, call: "*.{orderBy,addOrderBy,groupBy}", mentions: createQueryBuilder, argument: [0, 1], shape: order}
  - {flaw: nosql-injection, assign: "*.$where"}
  # `?name[$ne]=1` makes a parameter an array.
  - {flaw: nosql-injection, call: ["*.{find,findOne,updateOne,deleteOne,deleteMany}", Driver.Query], mentions: MongoDB, not_mentions: (string), when: {is: "<object>"}, shape: deep, severity: medium}

sanitisers:
  - {call: [mysqli_real_escape_string, mysql_real_escape_string, pg_escape_string, addslashes, "*.{real_escape_string,escapeString}"], for: sql-injection,
     argument: all, needs_quotes: true}
  - {call: ["pg_escape_{literal,identifier}", "*.quote"], for: sql-injection, argument: all}

examples:
  - failing: |
      <?php
      class Users {
          public function __construct(private PDO $store) {}
          public function find($name) {
              return $this->store->query("SELECT * FROM users WHERE name = '$name'"); // finding: sql-injection
          }
      }
      (new Users($pdo))->find($_GET['name']);
      $sql = 'DELETE FROM users WHERE id = ';
      $sql .= $_POST['id'];
      mysqli_query($link, $sql); // finding: sql-injection
    passing: |
      <?php
      $statement = $pdo->prepare('SELECT * FROM users WHERE name = ?');
      $statement->execute([$_GET['name']]);
      $name = mysqli_real_escape_string($link, $_GET['name']);
      mysqli_query($link, "SELECT * FROM users WHERE name = '$name'");
      if (is_numeric($_GET['id'])) {
          $pdo->query('SELECT * FROM users WHERE id = ' . $_GET['id']);
      }
