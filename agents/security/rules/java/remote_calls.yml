title: Micronaut, Quarkus, Stapler, JAX-WS and WebSockets
languages: [java]

sources:
  - {call: "StaplerRequest{,2}.{getParameter,getParameterValues,getHeader,getRestOfPath,getSubmittedForm}", text: true}

handlers:
  - {parameter_decorator: "{,*.}{QueryValue,RestQuery,RestPath,RestForm,RestHeader,BeanParam,FormDataParam,MatrixParam,QueryParameter,WebParam}", text: true}
  - {parameter_decorator: annotation.Body, mentions: micronaut, text: true}
  - {decorator: "{,*.}{WebMethod,OnMessage}", mentions: [jws, ServerEndpoint], except: Session, text: true}

examples:
  - failing: |
      import java.io.FileReader;
      import org.jboss.resteasy.reactive.RestQuery;
      class Files {
          Object read(@RestQuery String name) throws Exception {
              return new FileReader("/srv/" + name); // finding: path-traversal
          }
      }
    passing: |
      import java.io.FileReader;
      import org.jboss.resteasy.reactive.RestQuery;
      class Files {
          Object read(@RestQuery long number) throws Exception {
              return new FileReader("/srv/" + number);
          }
      }
