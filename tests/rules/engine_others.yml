title: The engine's features, in the other languages

examples:
  - path: api/handlers.go
    files:
      go.mod: "module example.org/app\n"
      store/store.go: |
        package store
        import "database/sql"
        type Store struct{ db *sql.DB }
      store/users.go: |
        package store
        import "fmt"
        func (s *Store) FindUser(name string) {
          s.db.Query(fmt.Sprintf("SELECT a FROM users WHERE name = '%s'", name)) // finding: sql-injection
        }
        func (s *Store) Count(limit int) {
          s.db.Query(fmt.Sprintf("SELECT a FROM users LIMIT %v", limit))
        }
      api/check.go: |
        package api
        import ("errors"; "strings")
        func check(name string) error {
          if strings.Contains(name, "..") { return errors.New("bad name") }
          return nil
        }
    failing: |
      package api
      import ("archive/zip"; "encoding/json"; "net/http"; "os"; "os/exec"; "path/filepath"; "strings"; "example.org/app/store")
      type Server struct{ users *store.Store }
      type form struct { Name string; Limit int }
      var allowed = map[string]bool{"a": true}
      func (s *Server) show(w http.ResponseWriter, r *http.Request) {
        var f form
        json.NewDecoder(r.Body).Decode(&f)
        s.users.FindUser(f.Name)
        s.users.Count(f.Limit)
        name := r.URL.Query().Get("name")
        os.ReadFile(filepath.Join("/srv", name)) // finding: path-traversal
        os.ReadFile(filepath.Join("/srv", r.URL.Path)) // finding: path-traversal
        os.ReadFile(filepath.Join("/srv", filepath.Clean("/"+name)))
        if err := check(name); err != nil { return }
        os.ReadFile(filepath.Join("/srv", name))
        tool := r.FormValue("tool")
        go func() { exec.Command("sh", "-c", tool).Run() }() // finding: command-injection
        if _, ok := allowed[tool]; !ok { return }
        exec.Command(tool).Run()
      }
      func unpack(archive, folder string) {
        reader, _ := zip.OpenReader(archive)
        for _, entry := range reader.File {
          path := filepath.Join(folder, entry.Name)
          os.Create(path) // finding: archive-extraction
          if !strings.HasPrefix(path, filepath.Clean(folder)+string(os.PathSeparator)) { continue }
          os.Create(path)
        }
      }
  - path: index.php
    files:
      lib/Users.php: |
        <?php
        class Users {
          public function __construct(private PDO $db) {}
          public function find($id) {
            return $this->db->query("SELECT a FROM users WHERE id = $id"); // finding: sql-injection
          }
        }
        function param($name) { return isset($_GET[$name]) ? $_GET[$name] : ''; }
    failing: |
      <?php
      require 'lib/Users.php';
      $users = new Users(new PDO('sqlite:a'));
      $users->find($_POST['id']);
      system('ls ' . param('d')); // finding: command-injection
      $id = mysqli_real_escape_string($link, $_GET['id']);
      mysqli_query($link, "SELECT a FROM b WHERE id = '$id'");
      mysqli_query($link, "SELECT a FROM b WHERE id = $id"); // finding: sql-injection
      $page = $_GET['page'] ?? 'home';
      if (in_array($page, ['home', 'about'], true)) { include $page . '.php'; }
      echo 'Page ' . (int) $page;
      $parts = explode('.', $_GET['ip']);
      if (is_numeric($parts[0]) && is_numeric($parts[1])) { shell_exec('ping ' . $parts[0] . '.' . $parts[1]); }
      $row = [];
      $row[] = 'a';
      $row[] = $page;
      echo $row[0];
      echo $row[1]; // finding: xss
  - path: app/controllers/reports_controller.rb
    files:
      app/models/report.rb: |
        class Report < ApplicationRecord
          scope :with_column, ->(column) { where("#{column} IS NOT NULL") } # finding: sql-injection
          def self.search(text)
            where("title LIKE '%#{text}%'") # finding: sql-injection
          end
        end
    failing: |
      class ReportsController < ApplicationController
        before_action :load_name
        def index
          Report.search(params[:q])
          Report.with_column(params[:column])
          Report.where(title: params[:q]).where("a = ?", params[:a])
          Report.where(params[:filter]) # finding: sql-injection
          Report.order(params[:sort]) if %w[a b].include?(params[:sort])
          `ls #{@name}` # finding: command-injection
          system("ls", @name)
          send_file Rails.root.join("files", file_name) # finding: path-traversal
          return head :bad_request unless params[:tool] =~ /\A\w+\z/
          system("#{params[:tool]} -v")
        end
        private
        def load_name
          @name = params[:name]
        end
        def file_name
          params.require(:report).permit(:file)[:file]
        end
      end
  - path: tool.c
    failing: |
      #include <stdio.h>
      static void run(const char *name) {
        char command[64];
        snprintf(command, sizeof(command), "ls %s", name);
        system(command); // finding: command-injection
      }
      void serve(int fd) {
        char line[512], name[32];
        recv(fd, line, sizeof(line), 0);
        run(line);
        printf(line); // finding: format-string
        fopen(line, "r"); // finding: path-traversal
        strcpy(name, line); // finding: buffer-overflow
        if (strlen(line) >= sizeof(name)) return;
        strcpy(name, line);
      }
  - path: Example.java
    failing: |
      import java.util.*;
      class Example {
        private static final Set<String> COLUMNS = Set.of("a", "b");
        private String last;
        record Form(String name, int age) {}
        private static String pick(String a, String b) { return b; }
        private static String pick(String a) { return a; }
        void show(javax.servlet.http.HttpServletRequest request, java.sql.Statement sql) throws Exception {
          String column = request.getParameter("column");
          sql.execute(pick(column, "SELECT 1"));
          sql.execute(pick(column)); // finding: sql-injection
          last = column;
          sql.execute(last); // finding: sql-injection
          Optional.ofNullable(column).ifPresent(c -> sql.execute(c)); // finding: sql-injection
          sql.execute(new Form(column, 1).name()); // finding: sql-injection
          if (!COLUMNS.contains(column)) throw new IllegalArgumentException();
          sql.execute("SELECT " + column + " FROM a");
        }
      }
  - path: Example.java
    files:
      Sort.java: |
        enum Sort { NAME, AGE }
    failing: |
      import org.springframework.web.bind.annotation.*;
      class Example {
        enum Direction { ASC, DESC }
        @GetMapping("/")
        void list(@RequestParam Sort sort, @RequestParam Direction direction,
                  @RequestParam String table) {
          java.sql.Statement store = open();
          store.execute("SELECT a FROM b ORDER BY " + sort.name() + " " + direction);
          store.execute("SELECT a FROM " + table); // finding: sql-injection
        }
      }
  - path: example.py
    passing: |
      import enum, fastapi
      app = fastapi.FastAPI()
      class Sort(str, enum.Enum):
          name = "name"
      @app.get("/")
      def show(sort: Sort):
          cursor.execute(f"SELECT a FROM b ORDER BY {sort.value}")
  - path: src/Web/Page.php
    files:
      src/Shell.php: |
        <?php
        namespace App;
        class Shell {
            public static function command($name) { return "ls $name"; }
        }
    failing: |
      <?php
      namespace App\Web;
      use App\Shell;
      system(Shell::command($_GET['name'])); // finding: command-injection
