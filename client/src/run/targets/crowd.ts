// Every host is reached through the target, whose sshd drops connections once ten are logging in.

const MOST_AT_ONCE = 8;

let going = 0;
const waiting: (() => void)[] = [];

export async function withFewOthers<T>(connect: () => Promise<T>): Promise<T> {
  if (going < MOST_AT_ONCE) going++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await connect();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else going--;
  }
}
