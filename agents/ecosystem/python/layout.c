#include "agents/ecosystem/ecosystem.h"

const struct layout python_layout = {
	.test_marks = "pytest unittest TestCase test_client TestClient",
	.route_marks = "request .route( @app. @router. urlpatterns RequestHandler "
		       "queryStringParameters",
};
