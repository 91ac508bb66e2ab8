title: Data follows jumps, deferred calls and patterns that bind

examples:
- path: m.go
  failing: |
    package m
    import ("net/http"; "os")
    func h(w http.ResponseWriter, r *http.Request) {
    	n := r.FormValue("a")
    	if n != "" {
    		goto done
    	}
    	n = "a"
    done:
    	os.Remove("/d/" + n)  // finding: path-traversal
    }
- path: m.go
  passing: |
    package m
    import ("net/http"; "os"; "path/filepath")
    func h(w http.ResponseWriter, r *http.Request) {
    	n := r.FormValue("a")
    	if !filepath.IsLocal(n) {
    		goto done
    	}
    	os.Remove("/d/" + n)
    done:
    	w.WriteHeader(200)
    }
- path: m.go
  failing: |
    package m
    import ("net/http"; "os")
    func h(w http.ResponseWriter, r *http.Request) {
    	defer func() {
    		if p := recover(); p != nil {
    			os.Remove("/d/" + p.(string))  // finding: path-traversal
    		}
    	}()
    	panic(r.FormValue("a"))
    }
- path: app/controllers/a_controller.rb
  failing: |
    class AController < ApplicationController
      def show
        if /name=(?<name>.+)/ =~ params[:a]
          File.delete("/d/#{name}")  # finding: path-traversal
        end
        if /name=(?<id>\d+)/ =~ params[:b]
          File.delete("/d/#{id}")
        end
      end
    end
- path: app.py
  failing: |
    import os
    from flask import request
    def view():
        p = request.args["a"]
        a, b = p.split("?", 1) if "?" in p else (p, "")
        os.remove(b)  # finding: path-traversal
- path: app.py
  failing: |
    import os, contextlib
    from flask import request
    def view():
        name = request.args["a"]
        with contextlib.suppress(ValueError):
            name = str(int(name))
        os.remove(name)  # finding: path-traversal
- path: app.py
  failing: |
    import os, contextlib
    from flask import request
    def view():
        with contextlib.ExitStack() as stack:
            stack.callback(os.remove, request.args["a"])  # finding: path-traversal
- path: m.go
  failing: |
    package m
    import ("net/http"; "os")
    func name(r *http.Request) (n string) {
    	defer func() { n = r.FormValue("a") }()
    	return "a"
    }
    func h(w http.ResponseWriter, r *http.Request) { os.Remove(name(r)) }  // finding: path-traversal
