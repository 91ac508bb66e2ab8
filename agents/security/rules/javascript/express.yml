title: Express, Fastify, Koa, Hapi, NestJS, Next.js, Hono, Socket.IO and node:http
languages: [javascript, typescript]

sources:
  - value: ["{req,request,Request,FastifyRequest,NextApiRequest}.{query,body,payload,cookies}", "ctx.query"]
  - value: ["{req,request,Request,FastifyRequest,ctx}.params", "{req,Request,IncomingMessage,ctx}.headers", "{req,Request}.{rawHeaders,rawBody}",
            "{req,request,NextRequest}.nextUrl.searchParams"]
    text: true
  - {value: "{req,IncomingMessage}.{url,originalUrl,path}", text: true, for: [open-redirect, ssrf, xss]}
  # The upload middleware chooses `path` and `filename`; the client chooses only the original name.
  - {value: "{req,Request}.{file,files}", text: true, for: path-traversal}
  - value: ["{req,Request}.file.originalname", "{req,Request}.files.*.{name,originalname,originalFilename}",
            "{req,Request}.files.*.*.{name,originalname,originalFilename}"]
    text: true
  # Only an upload has a field of this name.
  - {value: ["*.originalname"], text: true}
  - {call: "{req,Request,ctx}.{get,header,param}", unless: {is: "refer*"}, text: true}
  # Going back to the page that linked here gives an attacker nothing new.
  - {call: "{req,Request,ctx}.{get,header}", when: {is: "refer*"}, text: true, for: open-redirect}
  - {call: "{req,request,Request,NextRequest}.{json,formData}"}
  - {value: RequestURL.searchParams, text: true}
  - {value: "event.{queryStringParameters,pathParameters}", text: true}
  - {call: ctx.cookies.get, text: true}
  # No page can make a visitor's browser name another host.
  - {value: "{req,Request}.hostname", text: true, for: [open-redirect, ssrf, xss]}
  - {call: "{,h3.}{getQuery,readBody,readFormData,readMultipartFormData}", files: server/, mentions: &h3 [defineEventHandler, eventHandler, defineHandler]}
  - {call: "{,h3.}{getRouterParam,getRouterParams,getHeader,getRequestHeader,getCookie}", files: server/, mentions: *h3, text: true}
  - {value: [RequestEvent.params, "PageProps.{params,searchParams}"], text: true}
  # With `files`, such a common name does not count as a request elsewhere.
  - {value: "?.args.*", files: ["*.js", "*.mjs", "*.ts"], mentions: [resolvers, Resolvers, GraphQLObjectType], near: [query, mutation, resolve]}
  # Its schema is not read, so a text must be in sight.
  - {value: ProcedureOptions.input, text: true, near: string, severity: medium}
  - {value: event.body, mentions: statusCode, text: true}

handlers:
  - call: "{app,router,server,express,Router,fastify}.{get,post,put,patch,delete,all}"
    when: {is: "/*"}
    unless: {argument: receiver, is: ["koa*", "*hono*"]}
    mentions: [express, fastify]
    parameters: [req, res]
  - {call: "{http,https}.createServer", parameters: [req, res]}
  - {call: req.on, when: {is: data}, parameters: [data]}
  - {call: "{socket,ws}.on", unless: {is: [connect*, disconnect*, close, error, end, open]}, mentions: [WebSocketServer, Server, io.on],
     parameters: [data]}
  - {parameter_decorator: "common.{Query,Body}"}
  - {parameter_decorator: "common.{Param,Headers}", text: true}
  - {method: "<exports>.{GET,POST,PUT,PATCH,DELETE,load}", files: ["+server.*", "+page.server.*", "+layout.server.*"], parameters: [RequestEvent]}
  - {method: "<exports>.*Page", files: [page.js, page.jsx, page.tsx], parameters: [PageProps]}
  - {call: ["{IncomingForm,formidable,multiparty.Form}.parse"], parameters: [none, data, none]}
  - {call: "{busboy,Busboy}.on", when: {is: file}, parameters: [none, none, data], text: true}
  - {call: "input.{query,mutation}", parameters: [ProcedureOptions]}
  - {call: [io.on, socket.io.on, Server.on], when: {is: "connect*"}, mentions: socket.io, parameters: [socket]}
  - {call: [passport-local, passport-local.Strategy], unless: {argument: passReqToCallback}, parameters: [data, data, none], text: true}

types:
  - {value: "{res,response,Response,reply}.{status,code,cookie,clearCookie}", type: res}
  - {value: "{res,Response}.{set,header,setHeader,append,contentType,writeHead}", when: {argument: 0}, type: res}
  - {value: URL, when: {is: [req.url, request.url, Request.url, NextRequest.url, IncomingMessage.url]}, type: RequestURL}
  - {value: "{res,response,Response,reply}.type", when: {is: "*html*"}, type: res}
  - {value: "reply.header", when: {argument: 1, is: "*html*"}, type: res}
  - {value: RequestEvent.url, type: RequestURL}

sinks:
  - {flaw: xss, call: "{res,response,Response}.{send,write,end}", unless: {is: ["data: *", "event: *"]}, shape: html}
  - flaw: template-injection
    call: "{res,response,Response}.render"
    argument: 1
    severity: high
    fix: Pass named values to the template. A whole request object can set the engine's own options, such as `layout`.
  - {flaw: xss, call: "{c,Context}.html", mentions: hono, shape: built}
  - {flaw: open-redirect, call: [NextResponse.redirect, navigation.redirect], mentions: next}
  - {flaw: open-redirect, call: "{c,Context}.redirect", mentions: hono}
  - {flaw: path-traversal, call: "{req,Request}.files.*.mv"}
  - {flaw: xss, assign: ctx.body, shape: built}
  - {flaw: open-redirect, call: "{res,response,Response,reply,ctx}.{redirect,location}", argument: last}
  - {flaw: open-redirect, call: "{res,response,Response}.{writeHead,set}", argument: [Location, location]}
  - {flaw: open-redirect, call: "{res,response,Response}.{set,setHeader,header}", when: {is: location}, argument: 1}
  - {flaw: path-traversal, call: "{res,response,Response}.{sendFile,sendfile,download}", unless: {argument: root}}
  - {flaw: open-redirect, call: [h.redirect, h.response.redirect]}
  - {flaw: path-traversal, call: "{res,response,Response}.render", when: {is: "<variable>"}, severity: medium, fix: Choose the template from a fixed table.}
  - {flaw: trust-boundary, assign: "{req,Request}.session.*"}
  - {flaw: weak-random, call: "{res,response,Response,reply}.{cookie,setCookie}", argument: 1, when: &identifies {is: ["*session*", "*token*", "*auth*", "*remember*", "*jwt*", sid, uid, "user*", "*role", "*admin"]}}
  - {flaw: open-redirect, call: [sendRedirect, h3.sendRedirect], argument: 1}
  - {flaw: ssrf, call: [proxyRequest, sendProxy, "h3.{proxyRequest,sendProxy}"], argument: 1, mentions: *h3}
  - {flaw: ssrf, call: "{createProxyServer,createProxy}.{web,ws}", argument: target}
  - {flaw: xss, call: [Response, NextResponse], shape: markup, near: text-html}
  - {flaw: open-redirect, call: ["{node,react-router,cloudflare,kit}.redirect"], argument: [0, 1], mentions: [remix, react-router, sveltejs]}

unsafe:
  - flaw: insecure-cookie
    call: "{res,response,Response,reply}.{cookie,setCookie}"
    when: {argument: [secure, httpOnly], is: ["false"]}
  - {flaw: insecure-cookie, assign: "*.httpOnly", when: {is: ["false"]}, mentions: session, replace: "false", with: "true"}
  - flaw: insecure-cookie
    call: "{res,response,Response,reply}.{cookie,setCookie}"
    when: *identifies
    unless: [{argument: 2}, {is: "*srf*"}, {argument: 1, is: ["", "null"]}]
    message: sets a cookie that identifies its user, and lets scripts read it.
    fix: "Pass `{ httpOnly: true, secure: true }`."
  - {flaw: insecure-cookie, assign: "*.secure", when: {is: ["false"]}, mentions: [express-session, cookie-session], near: cookie, replace: "false", with: "true"}
  - {flaw: insecure-cookie, call: "{res,response,Response,reply}.{cookie,setCookie}", when: [*identifies, {argument: [maxAge, expires]}],
     unless: [{is: "*srf*"}, {argument: 1, is: ["", "null"]}, {argument: secure, is: ["false"]}], not_mentions: httpOnly,
     message: "sets a cookie that identifies its user, and lets scripts read it.", fix: "Pass `{ httpOnly: true, secure: true }`."}

guards:
  - {call: "{res,response,Response}.{type,contentType}", unless: {is: "*html*"}, test: hardens, for: xss}
  - call: "{res,response,Response}.{set,setHeader,header,writeHead}"
    when: {argument: [1, Content-Type, content-type], is: ["application/json*", "text/plain*", "text/csv*"]}
    test: hardens
    for: xss
  - {decorator: "common.{Query,Body,Param,Headers}", when: {argument: 1+}}

sanitisers:
  # No page can make a visitor's browser name another host.
  - {value: headers.host, for: open-redirect}
  - {call: "{req,Request,ctx}.{get,header}", when: {is: host}, for: open-redirect}

examples:
  - failing: |
      const app = require('express')();
      app.get('/a', (input, output) => {
        output.status(200).send('<p>' + input.query.a); // finding: xss
        output.redirect(input.query.next); // finding: open-redirect
        output.sendFile('/srv/' + input.params.name); // finding: path-traversal
        output.cookie('id', 1, { httpOnly: false }); // finding: insecure-cookie
      });
    passing: |
      const app = require('express')();
      app.get('/a', (req, res) => {
        res.send({ a: req.query.a });
        res.send(req.body);
        res.redirect('/users/' + req.params.id);
        res.sendFile(req.params.name, { root: '/srv' });
        res.type('text').send('Hi ' + req.query.a);
      });
  - path: example.ts
    failing: |
      import { Controller, Get, Query } from '@nestjs/common';
      import { Pool } from 'pg';
      @Controller()
      export class Users {
        constructor(private readonly store: Pool) {}
        @Get()
        find(@Query('name') name: string) {
          return this.store.query(`SELECT * FROM users WHERE name = '${name}'`); // finding: sql-injection
        }
      }
  - path: route.ts
    failing: |
      export async function POST(request: Request) {
        const body = await request.json();
        return fetch(body.url); // finding: ssrf
      }
  - failing: |
      const fs = require('fs');
      app.post('/upload', (req, res) => {
        fs.writeFileSync('inbox/' + req.file.originalname, ''); // finding: path-traversal
        fs.writeFileSync('inbox/' + req.files.photo.name, ''); // finding: path-traversal
        for (const file of req.files) {
          fs.writeFileSync('inbox/' + file.originalname, ''); // finding: path-traversal
        }
      });
    passing: |
      const fs = require('fs');
      app.post('/upload', (req, res) => {
        fs.readFileSync('uploads/' + req.file.filename);
        fs.unlinkSync(req.file.path);
      });
  - path: app/api/route.ts
    failing: |
      import { NextRequest, NextResponse } from 'next/server';
      export async function GET(request: NextRequest) {
        const { searchParams } = new URL(request.url);
        await fetch(searchParams.get('from')); // finding: ssrf
        return NextResponse.redirect(searchParams.get('next')); // finding: open-redirect
      }
    passing: |
      import { NextRequest, NextResponse } from 'next/server';
      export async function GET(request: NextRequest) {
        const login = new URL('/login', request.url);
        login.searchParams.set('next', request.nextUrl.searchParams.get('next'));
        const here = new URL(request.url);
        here.pathname = '/home';
        return NextResponse.redirect(request.cookies.has('id') ? here : login);
      }
  - failing: |
      import { Hono } from 'hono';
      import { WebSocketServer } from 'ws';
      import { exec } from 'node:child_process';
      new Hono().get('/hello', (c) => c.html(`<p>${c.req.query('name')}</p>`)); // finding: xss
      new WebSocketServer({ port: 80 }).on('connection', (ws) => {
        ws.on('message', (text) => exec('say ' + text)); // finding: command-injection
      });
    passing: |
      import { Hono } from 'hono';
      import { html } from 'hono/html';
      new Hono().get('/hello', (c) => c.html(html`<p>${c.req.query('name')}</p>`));
