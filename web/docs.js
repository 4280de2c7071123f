// The page /docs: Swagger UI on this server's own OpenAPI document.

import { call } from "./client/api.js";
import { hideToken, token } from "./client/token.js";
import { signedIn } from "./ui/sign-in.js";

hideToken();
const spec = await signedIn(() => call({ path: "/v1/openapi.json" }));
for (const style of document.querySelectorAll(".for-sign-in")) style.remove();

/** @type {any} */ (window).SwaggerUIBundle({
  spec,
  dom_id: "#api",
  deepLinking: true,
  validatorUrl: null,
  // Otherwise its curl lines would show the token that is added below.
  showMutatedRequest: false,
  requestInterceptor: (/** @type {{ headers: Record<string, string> }} */ request) => {
    if (token()) request.headers.Authorization ??= `Bearer ${token()}`;
    return request;
  },
});
