/**
 * Where secrets show up. To keep a search linear, every pattern starts at a literal that cannot begin inside a run
 * which an earlier attempt has scanned, or bounds its repetition.
 */

const PROVIDER_TOKENS = [
  /gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}/, // GitHub
  /gl(?:pat|dt|rt|ptt|cbt)-[\w-]{16,}/, // GitLab
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|sk-(?=[\w-]{0,60}[A-Z0-9])[\w-]{20,}/, // model providers
  /(?:hf|gsk|r8)_[A-Za-z0-9]{30,}|(?:xai|pplx)-[A-Za-z0-9]{32,}/, // model hosts
  /[sr]k_(?:live|test)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/]{20,}/, // Stripe
  /(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}/, // Slack
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b/, // AWS
  /AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/, // Google
  /npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|rubygems_[a-f0-9]{40,}|dckr_pat_[\w-]{20,}/, // registries
  /SG\.[\w-]{16,64}\.[\w-]{16,}|(?:SK|key-)[a-f0-9]{32}\b/, // SendGrid, Twilio, Mailgun
  /(?:do[opr]_v1_|shp(?:at|ca|pa|ss)_|dapi|sbp_)[a-fA-F0-9]{32,}/, // DigitalOcean, Shopify, Databricks, Supabase
  /(?:hv[sbr]\.|lin_api_|ntn_|glsa_|sntry[su]_|sq0atp-|sq0csp-|PMAK-|ATATT|nfp_|tskey-|dp\.(?:pt|st)\.)[\w=+-]{24,}/,
  /AGE-SECRET-KEY-1[A-Z0-9]{40,}/,
  /\d{8,10}:AA[\w-]{30,}/, // Telegram
  /eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*){1,3}/, // JWT and JWE
];

/** The whole match is the secret. A token may directly follow a colour code or a written-out `\n`. */
export const TOKEN = new RegExp(
  String.raw`(?:(?<![\w-])|(?<=\x1b\[[\d;]{0,12}m|\\[nrt]))(?:${PROVIDER_TOKENS.map((token) => token.source).join('|')})`,
  'g',
);

/**
 * Text without these holds no token, and no secret in a place or under a name. Most text is such, and a short process
 * is then spared compiling the patterns. A new pattern needs its mark here.
 */
export const MARK_OF_TOKEN = /[\w.:+=-]{14}/;
export const MARK_OF_SECRET =
  /:\/\/|auth|bearer|cookie|curl|mysql|mariadb|login|mongo|redis|pass|pwd|token|secret|key|credential|identified|hooks|sqlcmd|@tcp|[?&](?:sig|x-)/i;

/** The last group that matched ends the match and is the secret, with any quotes around it. */
export const SECRET_PLACES: RegExp[] = [
  /:\/\/[^\s:/@]{0,200}:(?!\d{1,5}\/)([^\s/]{1,512})(?=@[\w[])/g,
  /:\/\/[\w.-]{1,100}:(?!\d{1,5}\/)([\w+=%-]{1,100}\/[\w+=/%-]{1,100})(?=@[\w[])/g,
  /https?:\/\/([\w-]{20,512})(?=@[\w[])/g,
  /\bauthorization\\?["']?\]?[ \t]{0,4}[:=,][ \t]{0,4}\\?["'`]?(?:bearer|basic|token|negotiate|ntlm|apikey|bot) {1,4}([\w.~+/=:-]{4,})/gi,
  /\bauthorization\\?["']?[ \t]{0,4}:[ \t]{0,4}\\?["']?(?:(?:digest|oauth|aws4-hmac-sha256) ([^\n']{8,})|(?=[\w.~+/=-]{0,40}\d)([\w.~+/=-]{12,}))/gi,
  /\bBearer {1,4}(?=[\w.~+/-]{0,40}\d)([\w.~+/=-]{12,})/g,
  /\bcookie\\?["']?:[ \t]{0,4}\\?["']?([\w.-]{1,100}=[^\r\n"']+)/gi,
  /\bcurl\b[^\n|;]{0,400}? (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])(?:"[^\s:"]{0,100}:([^"\n]{1,200})|'[^\s:']{0,100}:([^'\n]{1,200})|[^\s:"']{0,100}:([^\s"']+))/g,
  /\bcurl\b[^\n|;]{0,400}? (?:-b|--cookie) ["']?([\w.-]{1,100}=[^\s"']+)/g,
  /\b(?:mysql|mariadb)[a-z-]{0,10}\b[^\n|;]{0,300}? -p("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"']+)/g,
  /\b(?:sshpass|(?:docker|podman|az|registry) login\b[^\n|;]{0,200}?|mongo(?:sh|dump)?\b[^\n|;]{0,200}?) -p ?("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"']+)/g,
  /\bredis-cli\b[^\n|;]{0,200}? -a ("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"']+)/g,
  /(?<![\w-])--(?:[a-z]{1,20}-){0,3}(?:password|passwd|passphrase|pass|token|secret|(?:api|access|secret)-?key) {1,4}("[^"\n]{1,500}"|'[^'\n]{1,500}'|(?!-|(?:flag|option|argument|is|to|and|or|for|string|TEXT|TOKEN|PASSWORD)\b)[^\s"'`]{3,})/g,
  /(?:_authToken|_password|aws_secret_access_key|aws_session_token) ([\w+/=-]{16,})/g,
  /\b(?:identified by|(?:with|encrypted|(?:user|role) \S{1,60}) password) ('[^'\n]{1,200}')/gi,
  // A secret that is piped in, or given to a flag of a program that calls it something else.
  /\b(?:echo|printf) (?:-n |['"]%s['"] )?("[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'|]{1,500})(?= ?\|[^\n|;]{0,200}--(?:password-stdin|with-token))/g,
  /\bgh secret set\b[^\n|;]{0,200}? (?:-b|--body)[ =]("[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"']+)/g,
  /(?<![\w-])-(?:(?:src|dest)?(?:store|key)pass |pass(?:in|out)? pass:)("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"']+)/g,
  /\bsqlcmd\b[^\n|;]{0,200}? -P ?("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"']+)/g,
  /(?<![\w.-])[\w.-]{1,60}:([^\s:]{1,200})(?=@tcp\()/g,
  // A name and its value that are joined by something other than a sign.
  ...[
    String.raw`\bname"?: ?["']?NAME["']?,?\s{1,40}"?value"?: ?["']?VALUE`,
    String.raw`\b(?:getenv|environ\.get|ENV\.fetch|env|getProperty|getOrDefault)\( ?["']NAME["'], ?(?:default ?= ?)?["']VALUE`,
    String.raw`\benv(?:\.|\[["'])NAME["'\]]{0,2} ?(?:\|\||\?\?|or) ?["']VALUE`,
    String.raw`\bNAME(?:: ?&(?:'static )?str)? ?=(?:\s{1,40}[br]?|[br])["']VALUE`,
    String.raw`\b(?:ENV|ARG|setx|setenv) NAME ["']?VALUE`,
    String.raw`\b(?:key|name)="NAME" value="VALUE`,
    String.raw`\b(?:API_KEY|SECRET|TOKEN|PASSWORD)_(?!ID|URL|URI|FILE|PATH|NAME|TYPE|HEADER|HASH)[A-Z]{2,20}=["']?VALUE`,
    String.raw`\*\*[\w ]{0,20}(?:password|token|secret|api key)(?::\*\*|\*\*:) \x60?VALUE`,
  ].map(
    (form) =>
      new RegExp(
        form
          .replace(
            /NAME(?!\|)/,
            String.raw`[\w.]{0,40}(?:passw(?:or)?d|secret|token|(?:api|secret|access|private)_?key)`,
          )

          .replace(
            'VALUE',
            String.raw`(?=[^\s"'\x60]{0,60}\d)(?=[^\s"'\x60]{0,60}[a-z])([^\s"'\x60$<{][^\s"'\x60]{7,200})`,
          ),
        'gi',
      ),
  ),
  /\b(?:password|passphrase|secret|token|api key) (?:is|was) ["'`]?(?=[a-z_-]{0,40}\d)([^\s"'`]{5,}[^\s"'`.,;])/gi,
  /_KEY(?<!(?:PUBLIC|CACHE|PRIMARY|FOREIGN)_KEY) ?[=:] ?["']?(?=[\w+/=-]{0,40}\d)([\w+/=-]{16,})/g,
  /<(?:password|secret|token|apikey)>([^<\n]{1,500})(?=<\/)/gi,
  /hooks\.slack\.com\/services\/([\w/]{16,})|discord(?:app)?\.com\/api\/webhooks\/([\w/-]{16,})/g,
  /[?&](?:sig|signature|x-amz-signature|x-goog-signature|key)=([\w%+/=-]{16,})/gi,
];

/** The end of a name that promises a secret, and the sign that gives it a value. */
export const SECRET_NAME =
  /(pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|auth|(?:api|access|secret|private|signing|encryption|master|license|account|client|app|session|auth|service|role)[_.-]?key)(?:[_-](?:base|value|data|prod|production|dev|staging|test|live|old|new|b64|\d{1,2})|\d)?\\?["']?\]?(?:: ?(?:str|string|String)(?= ?=))?([ \t]{0,16}(?::=|=>|=(?![=~])|:(?![:/]))[ \t]{0,16})/gi;

/** A value that stands for a secret without being one. */
export const PLACEHOLDER =
  /^(?:\[redacted\]|\$[{(]|\$(?:env:)?[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|%\w+%$|%s$|\{|<[\w -]+>?$|[*.x…]+$|(?:true|false|null|nil|[Nn]one|undefined|True|False|yes|no)$)/;

/** Words that follow a secret's name in type annotations and in messages. */
export const ORDINARY_WORD =
  /^(?:str|string|text|bytes|number|int|bool|boolean|any|unknown|object|required|optional|missing|invalid|expired|empty|unset|incorrect|denied|failed|error|write|read|inherit|include|omit|same-origin|await|new|this|self|uint8array|o?auth\d(?:client|token|provider|config))$/i;

export const KEY_BEGIN = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
export const KEY_END = /-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
