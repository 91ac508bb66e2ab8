title: Spring MVC and its HTTP clients
languages: [java]

sources:
  - {call: "ServletRequestUtils.get{,Required}StringParameter{,s}", text: true}

handlers:
  - parameter_decorator: ["{RequestParam,PathVariable,RequestHeader,CookieValue,RequestBody,RequestPart,ModelAttribute}",
                          "annotation.{RequestParam,PathVariable,RequestHeader,CookieValue,RequestBody,RequestPart,ModelAttribute}"]
    text: true
  - decorator: ["{RequestMapping,GetMapping,PostMapping,PutMapping,DeleteMapping,PatchMapping}",
                "annotation.{RequestMapping,GetMapping,PostMapping,PutMapping,DeleteMapping,PatchMapping}"]
    except: [Model, ModelMap, Principal, Authentication, AuthenticationPrincipal, HttpSession, Locale, BindingResult, Pageable,
             RedirectAttributes, SessionAttribute, RequestAttribute, Value, UriComponentsBuilder]
    text: true
    flaw: xss
    shape: markup
  - {parameter_decorator: [Argument, annotation.Argument], mentions: graphql, text: true}
  - {decorator: [MessageMapping, annotation.MessageMapping], except: [Principal, SimpMessageHeaderAccessor], text: true}

sinks:
  - {flaw: ssrf, call: "RestTemplate.{getForObject,getForEntity,postForObject,postForEntity,exchange}"}
  - {flaw: ssrf, call: WebClient.create}
  - {flaw: xss, call: ["ResponseEntity.ok", "ResponseEntity.*.body", ResponseEntity, http.ResponseEntity], shape: markup}
  - {flaw: open-redirect, assign: return, when: {is: "redirect:*"}}
  - {flaw: open-redirect, call: [RedirectView, view.RedirectView]}
  - {flaw: path-traversal, call: "{,io.}UrlResource", when: {is: [toUri, toURI, "file:*"]}}
  - {flaw: path-traversal, call: ["{,io.}{FileSystemResource,ClassPathResource,PathResource}", MultipartFile.transferTo]}
  - {flaw: ssrf, call: ["RestTemplate.{put,delete,execute,patchForObject,postForLocation,headForHeaders}", "{WebClient,RestClient}.{*,*.*,builder.build.*,builder.*.build.*,Builder.build.*,Builder.*.build.*}.uri", RestClient.create, io.UrlResource]}
  - {flaw: open-redirect, call: [ModelAndView, servlet.ModelAndView, ModelAndView.setViewName], when: {is: "redirect:*"}}
  - {flaw: open-redirect, call: [HttpHeaders.setLocation, "{ResponseEntity,ServerResponse}.status.location", "ServerResponse.{seeOther,temporaryRedirect,permanentRedirect}", "Response.{seeOther,temporaryRedirect}"]}
  - {flaw: path-traversal, call: [io.ClassPathResource, io.PathResource, ResourceUtils.getFile, ResourceLoader.getResource, "ServletContext.{getResource,getResourceAsStream}"]}
  - {flaw: open-redirect, call: ["HttpHeaders.{add,set}", "ResponseEntity.*.header"], when: {is: Location}, argument: 1}
  - {flaw: ldap-injection, call: LdapQueryBuilder.query.filter, shape: built}

guards:
  - {decorator: [Pattern, constraints.Pattern], test: whole-pattern, other: regexp}

sanitisers:
  - {call: HtmlUtils.htmlEscape, for: xss}

examples:
  - path: Example.java
    failing: |
      import org.springframework.web.bind.annotation.*;
      @RestController
      class Example {
        private final RestTemplate client = new RestTemplate();
        @GetMapping("/a")
        public String fetch(@RequestParam("url") String url, String name) {
          client.getForObject(url, String.class); // finding: ssrf
          return "<p>" + name + "</p>"; // finding: xss
        }
      }
    passing: |
      import org.springframework.web.bind.annotation.*;
      @RestController
      class Example {
        private final RestTemplate client = new RestTemplate();
        @GetMapping("/a/{id}")
        public String fetch(@PathVariable long id, @RequestParam String name) {
          client.getForObject("https://api.example.org/users/" + name, String.class);
          if (id > 1) return "<p>" + id + "</p>";
          return "users/" + name;
        }
      }
  - failing: |
      import org.springframework.web.bind.annotation.*;
      class Reports {
        void read(@RequestParam String name, @RequestParam java.util.List<String> parts) throws Exception {
          org.springframework.util.Assert.isTrue(!name.isEmpty(), "no name");
          new java.io.FileInputStream("reports/" + name); // finding: path-traversal
          new java.io.FileInputStream("reports/" + parts.get(0)); // finding: path-traversal
        }
      }
    passing: |
      import org.springframework.web.bind.annotation.*;
      class Reports {
        void read(@RequestParam String name, @RequestParam List<Long> years) throws Exception {
          org.springframework.util.Assert.isTrue(name.matches("[a-z]+"), "a bad name");
          new java.io.FileInputStream("reports/" + name + years.get(0));
        }
      }
