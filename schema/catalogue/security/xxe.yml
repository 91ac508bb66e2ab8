title: XML external entities
severity: high
cwe: 611
finds: Untrusted XML that reaches a parser that resolves external entities.
why: An entity can read local files or make the server fetch a URL.
fix: Turn off DTDs and external entities in the parser.
flow:
  message: whose XML parser resolves external entities and so can read local files.
  safeguards:
    names: [disable-entity-loader]
    settings: ["http://apache.org/xml/features/disallow-doctype-decl",
      "http://xml.org/sax/features/external-general-entities",
      "http://xml.org/sax/features/external-parameter-entities", ACCESS_EXTERNAL_DTD, SUPPORT_DTD,
      IS_SUPPORTING_EXTERNAL_ENTITIES, resolveentities=false, noent=false]
    attacks: [xxe, external-entity, external-entities]
fails:
  head:
    app.py: |
      from lxml import etree
      from flask import request


      def view():
          etree.fromstring(request.data, etree.XMLParser(resolve_entities=True))
passes:
  head:
    app.py: |
      from lxml import etree
      from flask import request


      def view():
          etree.fromstring(request.data, etree.XMLParser(resolve_entities=False))
