title: Rails, Active Record, Sinatra and Rack
languages: [ruby]

sources:
  - {value: [params, cookies], text: true}
  - {call: "request.{params,parameters,query_parameters,request_parameters,headers,cookies,body,raw_post,query_string,user_agent,GET,POST}", text: true}
  - {call: "request.{referer,referrer}", text: true, for: open-redirect}
  - {call: "request.{path,path_info,fullpath,original_url,url}", text: true, for: [open-redirect, ssrf, xss]}
  # With `files`, such a common name does not count as a request elsewhere.
  - {value: ["env.HTTP_*", env.QUERY_STRING], files: "*.rb", text: true}
  - {value: "env.{PATH_INFO,REQUEST_URI}", files: "*.rb", text: true, for: [open-redirect, ssrf, xss]}
  - {call: "env.{values_at,fetch}", when: {is: [PATH_INFO, QUERY_STRING, REQUEST_URI]}, files: "*.rb", text: true, for: [open-redirect, ssrf, xss]}
  - {call: request.get_header, when: {is: HTTP_*}, unless: {is: [HTTP_HOST, HTTP_REFERER]}, text: true}

sinks:
  - {flaw: sql-injection, call: ["*.{where,not,rewhere,having,find_by,find_by!,exists?,delete_by,destroy_by,delete_all,destroy_all,update_all,order,reorder,pluck,pick,find_sole_by}", where, order], shape: built}
  - {flaw: sql-injection, call: ["*.{find_by_sql,count_by_sql,select_all,select_rows,select_value,select_values,exec_query,joins,group,lock}", connection.execute, Arel.sql, find_by_sql], unless: {is: "<list>"}}
  - {flaw: sql-injection, call: "*.{first,find,all}", argument: conditions, when: {argument: conditions}, shape: built}
  - {flaw: sql-injection, call: "*.{where,having,find_by,update_all,from}", when: {is: "params.*"}, unless: {is: [permit, slice, to_h]}, shape: html}
  - {flaw: sql-injection, call: [select, "*.select"], when: {is: "<variable>"}}
  - {flaw: xss, call: raw}
  - {flaw: xss, call: "*.html_safe", argument: receiver}
  - {flaw: template-injection, call: render, argument: inline}
  - {flaw: path-traversal, call: render, argument: file}
  - {flaw: path-traversal, call: send_file}
  - {flaw: open-redirect, call: [redirect_to, redirect], unless: [{argument: only_path, is: ["true"]}, {argument: allow_other_host, is: ["false"]}, {is: [new, "<object>", permit, permit.merge]}]}
  - {flaw: code-injection, call: "*.{constantize,safe_constantize}", argument: receiver, severity: high, fix: Choose the class from a fixed table.}
  - {flaw: code-injection, call: ["*.{send,__send__,public_send,try,method,instance_variable_set}", send, public_send], severity: high, shape: html, when: {is: "params.*"}, fix: Choose the method from a fixed list.}
  - {flaw: sql-injection, call: ["*.{from,reselect,calculate,find_or_create_by,exec_update,exec_delete,exec_insert,select_one,regroup,find_by_sql}", Sequel.lit], shape: built}
  - {flaw: open-redirect, call: redirect_back, argument: fallback_location}
  - {flaw: sql-injection, call: "*.{sum,count,minimum,maximum,average}", when: {is: "params.*"}, shape: html}
  - {flaw: path-traversal, call: render, argument: [0, template, partial], when: {argument: [0, template, partial], is: "params.*"}, severity: medium, fix: Choose the template from a fixed table.}
  - {flaw: trust-boundary, assign: "session.*"}
  - {flaw: xss, call: [content_tag, "*.content_tag"], argument: 1, role: safe-way}
  - {flaw: xss, call: simple_format, when: {argument: sanitize, is: ["false"]}}
  - {flaw: xss, call: javascript_tag, shape: built}
  - {flaw: code-injection, call: "*.const_get", when: {is: "<request>"}, severity: high, fix: Choose the class from a fixed table.}
  - {flaw: xss, call: render, argument: text, shape: markup}
  - {flaw: xss, call: render, argument: [body, plain], when: {argument: content_type, is: text/html*}}
  - {flaw: xss, call: response.write, assign: "*.response_body", shape: markup}
  - {flaw: xss, call: [halt, body], argument: last, shape: markup, mentions: &sinatra [sinatra, Sinatra]}
  - {flaw: template-injection, call: [erb, haml, slim], shape: markup, mentions: *sinatra}
  - {flaw: sql-injection, call: ["*.{sanitize_sql,sanitize_sql_array,sanitize_sql_for_conditions,find_or_initialize_by}"], shape: built}
  - {flaw: xss, call: [SafeBuffer.new, safe_concat, "*.safe_concat"]}
  - {flaw: xss, call: "tag.{div,span,p,a,li,td}", when: {argument: escape, is: ["false"]}}
  - {flaw: xss, call: content_tag, argument: 1, when: {argument: 3, is: ["false"]}}

unsafe:
  - {flaw: insecure-cookie, assign: "*.{secure,httponly}", when: {is: ["false"]}, mentions: [cookies, set_cookie, session_store], replace: "false", with: "true"}
  - {flaw: insecure-cookie, assign: "{cookies,cookies.permanent}.{auth_token,remember_token,session_token,session_id,token,jwt}", unless: {is: ["<object>", "null", ""]},
     message: sets a cookie that identifies its user and that scripts can read., fix: "Give it `httponly: true` and `secure: true`."}
  - {flaw: hardcoded-password, call: http_basic_authenticate_with, when: {argument: password, is: "<literal>"}, message: checks for a password that is written in the code.}

sanitisers:
  - {call: ["*.{sanitize_sql,sanitize_sql_array,sanitize_sql_for_order,quote,quote_column_name,quote_table_name}"], for: sql-injection}
  - {call: "cookies.{signed,encrypted}"}
  - {call: "*.presence_in", argument: receiver}
  - {call: "*.{tempfile,path}", unless: {argument: receiver, is: [request, URI, URI.parse]}, for: path-traversal}
  # A predicate, such as a record's flag, is true or false.
  - {call: "*.*?", when: {argument: receiver, is: <request>}, unless: {argument: 0}, argument: receiver}

opaque:
  - call: ["*_{path,url,tag}", link_to, "*.new"]
  - {call: &translates [t, translate, "*.{t,translate}"], when: {is: "*html"}}

exits:
  - call: halt

reads:
  - call: "*.{find,find_by,find_by!,where,all,first,last,order,includes}"
    when: {argument: receiver}

writes:
  - {call: "*.{create,create!,update,update!,new}", argument: all}
  - {call: "*.{save,save!}", argument: receiver}

types:
  - {value: Rack.Request.new, type: request}

handlers:
  - {call: [get, post, put, patch, delete], when: {is: "/*"}, mentions: *sinatra, text: true, flaw: xss, shape: markup}

propagators:
  # Only a message whose key ends in `html` escapes its values.
  - {call: *translates, when: {argument: 0}, unless: {is: "*html"}, does: concat, argument: all}
  - {call: "*.{perform_later,perform_now,perform_async}", does: call, argument: receiver, type: perform}

examples:
  - failing: |
      class UsersController < ApplicationController
        def index
          @users = User.where("name = '#{search}'") # finding: sql-injection
          params[:kind].constantize.new # finding: code-injection
          redirect_to params[:next] if @users.empty? # finding: open-redirect
          render html: "<b>#{params[:name]}</b>".html_safe # finding: xss
        end

        private

        def search
          params.require(:user)[:name]
        end
      end
    passing: |
      class UsersController < ApplicationController
        def index
          @users = User.where(name: params[:name]).where("age > ?", params[:age])
          User.where(["name = ?", params[:name]]).order(params[:order])
          redirect_to user_path(params[:id])
          render html: params[:name]
        end
      end
  - failing: |
      query = +"SELECT * FROM users WHERE "
      query << params[:filter]
      User.find_by_sql(query) # finding: sql-injection
    passing: |
      column = params[:sort].presence_in(%w[name age]) || "name"
      User.order("#{column} DESC")
      redirect_to params[:next], allow_other_host: false
      @user = User.new(params.require(:user).permit(:name))
      redirect_to @user if @user.save
      redirect_to params.permit(:page).merge(only_path: true)
  - path: app/views/search/show.html.erb
    failing: |
      <%- if params[:name] -%>
        <h1><%== params[:name] %></h1> <%# finding: xss %>
      <% end %>
      <% params[:tags].each do |tag| %>
        <%= tag.html_safe %> <%# finding: xss %>
      <% end %>
    passing: |
      <h1><%= params[:name] %></h1> raw params[:name]
      <%# raw params[:name] %> <%%== params[:name] %>
      <%== h(params[:name]) %>
