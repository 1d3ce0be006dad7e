// Preloaded into a worker: it dies, as of a crash in native code, the moment that it asks for /deadly.
const { Socket } = require("node:net");

const { write } = Socket.prototype;
Socket.prototype.write = function (data, ...rest) {
  if (String(data).startsWith("GET /deadly ")) process.kill(process.pid, "SIGKILL");
  return write.call(this, data, ...rest);
};
