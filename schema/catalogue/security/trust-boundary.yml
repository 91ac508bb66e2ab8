title: Request data kept in the session
severity: low
cwe: 501
finds: Request data that is stored in a servlet or Flask session.
why: Later code takes the session's contents for checked.
fix: Validate the value before storing it in the session.
flow:
  message: so later code may take it for trusted session state.
fails:
  head:
    Role.java: |
      import javax.servlet.http.*;

      public class Role extends HttpServlet {
        protected void doPost(HttpServletRequest request, HttpServletResponse response) {
          request.getSession().setAttribute("role", request.getParameter("role"));
        }
      }
passes:
  head:
    Role.java: |
      import javax.servlet.http.*;

      public class Role extends HttpServlet {
        protected void doPost(HttpServletRequest request, HttpServletResponse response) {
          request.getSession().setAttribute("role", "guest");
        }
      }
