// The Client alone loads in a third of the time of the whole package.
declare module "undici/lib/dispatcher/client.js" {
  import { Client } from "undici";
  export default Client;
}
