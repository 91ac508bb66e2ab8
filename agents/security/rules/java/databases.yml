title: JDBC, JPA, Hibernate, Spring's templates, MyBatis-Plus and MongoDB
languages: [java]

types:
  - {value: "*.createStatement", type: Statement}

sinks:
  - {flaw: sql-injection, call: "{,Lambda}{Query,Update}Wrapper.{last,apply,inSql,notInSql,exists,having,setSql}"}
  - {flaw: sql-injection, call: "{PageHelper,startPage}.{orderBy,setOrderBy}", shape: order}
  - flaw: sql-injection
    call: ["Statement.{execute,executeQuery,executeUpdate,executeLargeUpdate,addBatch}", "*.{prepareStatement,prepareCall}",
           "*.{createQuery,createNativeQuery,createSQLQuery,createSelectionQuery,createMutationQuery}", Restrictions.sqlRestriction, JpaSort.unsafe,
           "{JdbcTemplate,JdbcOperations,NamedParameterJdbcTemplate}.{execute,update,batchUpdate,query}",
           "*.{queryForObject,queryForList,queryForMap,queryForRowSet,queryForInt,queryForLong,queryForStream}"]
    shape: deep
  - {flaw: sql-injection, call: "*.{execute,executeQuery,executeUpdate,query,update,batchUpdate,rawQuery,execSQL,sql,fetch,fetchOne,resultQuery,createUpdate}", shape: sql}
  - {flaw: sql-injection, call: "*.{last,apply,having}", mentions: mybatisplus, shape: built}
  - {flaw: ssrf, call: DriverManager.getConnection, fix: "Choose the database from a fixed list: a JDBC URL can also load classes and read files."}
  - {flaw: nosql-injection, call: ["{Document,BasicDBObject}.parse", BasicQuery, query.BasicQuery, Filters.where], shape: built}
  - {flaw: sql-injection, call: "DSL.{condition,field,table}", shape: built}

reads:
  - call: ["*.{findBy*,findAll*,findOne,getOne,getReferenceById,selectById,selectOne,selectList}", EntityManager.find]

writes:
  - {call: "*.{save,saveAndFlush,persist,merge,insert,updateById}", argument: 0}
  - {call: "*.{setString,setObject}", argument: 1, mentions: prepareStatement}

examples:
  - path: app/Users.java
    files:
      app/Store.java: |
        package app;
        public interface Store { void find(String name) throws Exception; }
      app/SqlStore.java: |
        package app;
        public class SqlStore implements Store {
          private java.sql.Connection connection;
          public void find(String name) throws Exception {
            connection.prepareStatement("SELECT * FROM users WHERE name = ?").setString(1, name);
            StringBuilder query = new StringBuilder("SELECT * FROM users");
            query.append(" WHERE name = '").append(name).append("'");
            connection.createStatement().executeQuery(query.toString()); // finding: sql-injection
          }
        }
    failing: |
      package app;
      class Users {
        private Store store;
        void show(@RequestParam String name) throws Exception { store.find(name); }
      }
  - path: Example.java
    passing: |
      class Example {
        void show(@RequestParam String name, @RequestParam int limit, JdbcTemplate jdbc) {
          jdbc.queryForList("SELECT * FROM users WHERE name = ? LIMIT " + limit, name);
        }
      }
  - failing: |
      import com.baomidou.mybatisplus.core.conditions.query.QueryWrapper;
      class Orders {
        void list(javax.servlet.http.HttpServletRequest in, QueryWrapper<Order> query) {
          query.last("ORDER BY " + in.getParameter("sort")); // finding: sql-injection
          java.sql.DriverManager.getConnection(in.getParameter("url")); // finding: ssrf
        }
      }
    passing: |
      import com.baomidou.mybatisplus.core.conditions.query.QueryWrapper;
      class Orders {
        void list(javax.servlet.http.HttpServletRequest in, QueryWrapper<Order> query) {
          query.apply("name = {0}", in.getParameter("name"));
        }
      }
