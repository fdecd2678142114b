// A gateway or a proxy often answers in a server's place with a web page, whose title says what went wrong.

export const isWebPage = (body: string) => /^\s*<(!doctype|html|head|body)/i.test(body);

/** The result is undefined unless the body is markup with a title. */
export const pageTitleOf = (body: string) => /^\s*<.*?<title[^>]*>([^<]+)/is.exec(body)?.[1];
