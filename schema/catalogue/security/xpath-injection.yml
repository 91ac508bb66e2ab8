title: XPath injection
severity: high
cwe: 643
finds: Request data in an XPath expression.
why: The sender can select any part of the document.
fix: Keep the expression constant and pass the value as an XPath variable.
flow:
  markers: ['''']
  message: where it can change the XPath expression.
fails:
  head:
    app.py: |
      from lxml import etree
      from flask import request


      def view():
          etree.parse("users.xml").xpath("//user[@id=" + request.args["id"] + "]")
passes:
  head:
    app.py: |
      from lxml import etree
      from flask import request


      def view():
          etree.parse("users.xml").xpath("//user[@id=$id]", id=request.args["id"])
