// Each file beside this one makes, with a vendor's SDK, every call that our adapter offers.
// They are compiled against the SDK's types, and run against a recorder on loopback.

export const [, , url] = process.argv;
export const key = "a-test-key";

// Only the requests matter: the recorder's replies are not what an SDK expects.
export async function run(...calls: (PromiseLike<unknown> | PromiseLike<unknown>[])[]) {
  await Promise.allSettled(calls.flat());
}

// A call for each of a field's choices.
export function each<const T>(choices: T[], call: (choice: T) => PromiseLike<unknown>) {
  return choices.map(call);
}
