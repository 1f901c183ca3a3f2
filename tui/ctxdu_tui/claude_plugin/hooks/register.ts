// Carries messages to ctxdu and back. Every decision is made there.

const OUR_LINE = /^\s*ctxdu-trim [0-9a-f]+\s*$/;

// Any failure gives an empty answer.
async function ask($, question) {
  try {
    const stdin = JSON.stringify({ ...question, session: await $.session.id() });
    const { stdout } = await $.process.run(["ctxdu", "hook", "--plugin-module"], { stdin });
    return JSON.parse(stdout);
  } catch {
    return {};
  }
}

let announced;

// ctxdu offers its line only for a session that it has heard from.
async function announce($, event, next) {
  const session = await $.session.id();
  if (session !== announced) {
    announced = session;
    await ask($, {});
  }
  return next(event);
}

export function register(on) {
  on("session.start", announce);
  on("turn.start", announce); // /clear and /resume change the session, and start no process.

  on("session.compact", async ($, event, next) => {
    if (event.trigger !== "manual" || !OUR_LINE.test(event.instructions ?? "")) return next(event);
    const { messages } = await ask($, event);
    if (!messages) return next(event);
    // A number is the position of a message that stays as it is.
    return { messages: messages.map((one) => (typeof one === "number" ? event.messages[one] : one)) };
  });
}
