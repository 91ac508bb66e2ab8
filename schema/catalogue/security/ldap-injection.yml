title: LDAP injection
severity: high
cwe: 90
finds: Request data in an LDAP filter.
why: The sender can widen the search, or sign in as someone else.
fix: Escape the value with the LDAP library's filter escaping, or pass it as a filter argument.
flow:
  markers: [(, '*']
  message: where it can change the LDAP filter.
fails:
  head:
    app.py: |
      import ldap
      import ldap.filter
      from flask import request


      def view():
          ldap.initialize("ldap://directory").search_s("dc=shop", 2, "(uid=" + request.args["uid"] + ")")
passes:
  head:
    app.py: |
      import ldap
      import ldap.filter
      from flask import request


      def view():
          uid = ldap.filter.escape_filter_chars(request.args["uid"])
          ldap.initialize("ldap://directory").search_s("dc=shop", 2, "(uid=" + uid + ")")
