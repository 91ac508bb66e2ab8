title: Entity Framework, Dapper, ADO.NET, NHibernate and MongoDB
languages: [csharp]

sinks:
  # FromSql, SqlQuery and ExecuteSql bind the values of an interpolated string.
  - {flaw: sql-injection, call: "*.{FromSqlRaw,SqlQueryRaw,ExecuteSqlRaw,ExecuteSqlRawAsync}", argument: [0, sql],
     fix: "Pass the values as parameters, or use `FromSql` or `ExecuteSql`, which bind those of an interpolated string."}
  - {flaw: sql-injection, call: "*.{SqlQuery,ExecuteSqlCommand,ExecuteSqlCommandAsync}", mentions: System.Data.Entity}
  - {flaw: sql-injection, call: ["{Sql,Sqlite,SQLite,Npgsql,MySql,Oracle,OleDb,Odbc}{Command,BatchCommand,DataAdapter}", CommandDefinition, "*.{CreateSQLQuery,CreateQuery}"], argument: [0, cmdText]}
  - {flaw: sql-injection, assign: "*.CommandText"}
  - {flaw: sql-injection, call: FormattableStringFactory.Create, shape: sql}
  - {flaw: sql-injection, call: "SqlBuilder.{Where,OrWhere,OrderBy,GroupBy,Having,Select,Set,Join,InnerJoin,LeftJoin,RightJoin,AddTemplate}"}
  - flaw: sql-injection
    call: "*Connection.{Query,QueryFirst,QueryFirstOrDefault,QuerySingle,QuerySingleOrDefault,QueryMultiple,QueryUnbuffered,Execute,ExecuteScalar,ExecuteReader}{,Async}"
    argument: [0, sql]
  - flaw: sql-injection
    call: "*.{Query,QueryFirst,QueryFirstOrDefault,QuerySingle,QuerySingleOrDefault,QueryMultiple,QueryUnbuffered,Execute,ExecuteScalar,ExecuteReader,ExecuteNonQuery,Fetch,CreateCommand}{,Async}"
    argument: [0, sql]
    shape: sql
  - {flaw: code-injection, call: "*.{Where,Select,OrderBy}", mentions: System.Linq.Dynamic, shape: built, unless: {argument: receiver, is: SqlBuilder}, severity: high}
  - {flaw: nosql-injection, call: [BsonDocument.Parse, BsonJavaScript, JsonFilterDefinition], shape: built}
  - {flaw: nosql-injection, call: [QueryDefinition, "*.GetItemQueryIterator"], shape: sql}

reads:
  - call: "*.{FindAsync,FirstAsync,FirstOrDefaultAsync,SingleAsync,SingleOrDefaultAsync,ToListAsync,ToArrayAsync}"
  - call: "{DbSet,Where,Include,OrderBy,OrderByDescending,AsNoTracking,Take}.{Find,First,FirstOrDefault,Single,SingleOrDefault,ToList,ToArray}"
  - call: "{*Context,*Db}.*.{Find,First,FirstOrDefault,Single,SingleOrDefault,ToList,ToArray}"

writes:
  - {call: ["{DbSet,*Context,*Db}.{Add,AddAsync,Update}", "{*Context,*Db}.*.{Add,AddAsync,Update}", "*.{InsertOne,InsertOneAsync}"], argument: 0, unless: {argument: 1, is: "<literal>"}}

examples:
  - path: Api/UsersController.cs
    files:
      Data/IUserStore.cs: |
        namespace Shop.Data;
        public interface IUserStore { Task<User> FindAsync(string name, int page); }
      Data/UserStore.cs: |
        namespace Shop.Data
        {
            internal sealed partial class UserStore(IDbConnection connection) : IUserStore
            {
                public async Task<User> FindAsync(string name, int page)
                {
                    await connection.QueryAsync<User>($"SELECT * FROM users WHERE name = @name OFFSET {page}", new { name });
                    var sql = new StringBuilder("SELECT * FROM users");
                    sql.Append($" WHERE name = '{name}'");
                    return Run(sql.ToString());
                }
            }
        }
      Data/UserStore.Commands.cs: |
        namespace Shop.Data;
        partial class UserStore
        {
            private User Run(string sql) => Read(new SqlCommand { CommandText = sql }); // finding: sql-injection
        }
    failing: |
      using Shop.Data;
      [ApiController]
      public class UsersController(IUserStore users, ShopContext db) : ControllerBase
      {
          [HttpGet]
          public async Task<User> Get(string name, int page)
          {
              db.Users.FromSqlRaw($"SELECT * FROM users WHERE name = '{name}'"); // finding: sql-injection
              using SqlCommand command = new(@"SELECT * FROM ""users"" WHERE name = '" + name?.Trim() + "'"); // finding: sql-injection
              return await users.FindAsync(name, page).ConfigureAwait(false);
          }
      }
  - path: Api/UsersController.cs
    passing: |
      public class UsersController(ShopContext db) : ControllerBase
      {
          public void Get(string name, string sort, string order, List<int> ids)
          {
              db.Users.FromSql($"SELECT * FROM users WHERE name = {name}");
              db.Users.FromSqlRaw("SELECT * FROM users WHERE name = {0}", name);
              db.Users.FromSqlRaw($"SELECT * FROM users WHERE id IN ({string.Join(",", ids)})");
              var column = sort switch { "name" or "age" => sort, _ => "id" };
              if (order is not ("asc" or "desc") || db is null) return;
              db.Users.FromSqlRaw($"""
                  SELECT * FROM users ORDER BY {column} {order}
                  """);
          }
      }
  - path: Controllers/PostsController.cs
    files:
      Shop.cs: |
        public class User { public string Name { get; set; } public string Password { get; set; } }
        public class Post { public string Title { get; set; } public string Body { get; set; } public string State { get; set; } }
        public class ShopContext : DbContext { public DbSet<User> Users { get; set; } public DbSet<Post> Posts => Set<Post>(); }
      Views/Posts/Index.cshtml: |
        @foreach (var post in Model) {
          @Html.Raw(post.Body) @* finding: xss *@
          @Html.Raw(post.State)
        }
    failing: |
      public class PostsController(ShopContext db, SqlConnection connection) : Controller
      {
          public void Write(string text) => db.Posts.Add(new Post { Body = text, State = "new" });
          public async Task<IActionResult> Index() => View(await db.Posts.Where(post => post.Shown).ToListAsync());
          public void Rename(int id, string title) { var post = db.Posts.Find(id); post.Title = title; }
          public IActionResult Title() => Content(db.Posts.First().Title, "text/html"); // finding: xss
          public void Join(string password) => db.Users.Add(new User { Password = password }); // finding: plaintext-password
          public void JoinSafely(string password) => db.Users.Add(new User { Password = BCrypt.Net.BCrypt.HashPassword(password) });
          public void Find(string name)
          {
              connection.QueryUnbufferedAsync($"SELECT * FROM posts WHERE a = '{name}'"); // finding: sql-injection
              db.Posts.FromSql(FormattableStringFactory.Create("SELECT * FROM posts WHERE a = " + name)); // finding: sql-injection
              db.Posts.FromSql(FormattableStringFactory.Create("SELECT * FROM posts WHERE a = {0}", name));
              new SqlBuilder().Where($"a = '{name}'"); // finding: sql-injection
              new SqlBuilder().Where("a = @name", new { name });
              new SqlBatchCommand("SELECT " + name); // finding: sql-injection
          }
      }
