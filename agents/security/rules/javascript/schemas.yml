title: Zod, Joi, Yup, celebrate, express-validator and class-validator
languages: [javascript, typescript]

propagators:
  - call: "*.{number,int,bigint,boolean,date,datetime,uuid,guid,cuid,cuid2,ulid,nanoid,ip,ipv4,ipv6,alphanum,hex,enum,nativeEnum,literal,valid,oneOf}"
    mentions: &libraries [zod, joi, yup]
    does: constrain
  - {call: "*.string", mentions: *libraries, does: constrain, for: nosql-injection}
  - {call: "*.{regex,pattern,matches}", mentions: *libraries, does: constrain, test: pattern, other: 0}
  - {call: "*.{object,shape,keys,extend,array,items}", unless: {argument: receiver, is: Object}, mentions: *libraries, does: schema, argument: 0}
  - {call: "*.{parse,parseAsync,validateAsync,validateSync}", does: validate, argument: 0, other: receiver}
  - {call: "*.{safeParse,safeParseAsync}", does: validate, argument: 0, other: receiver, type: data}
  - {call: celebrate.celebrate, does: schema, argument: 0}
  - {call: express-validator.query, does: schema, argument: 0, type: query}
  - {call: express-validator.param, does: schema, argument: 0, type: params}
  - {call: "express-validator.{body,check}", does: schema, argument: 0, type: body}
  - {call: "*.{isInt,isFloat,isNumeric,isBoolean,isUUID,isMongoId,isAlpha,isAlphanumeric,isHexadecimal,isIP,isFQDN,isSlug,isIn,isISO8601,toInt,toFloat,toBoolean,toDate}",
     mentions: &chains [express-validator], does: constrain}
  - {call: "*.{isString,isEmail}", mentions: *chains, does: constrain, for: nosql-injection}
  - {call: "*.escape", mentions: *chains, unless: {argument: 0}, does: constrain, for: xss}
  - {call: "*.matches", mentions: *chains, does: constrain, test: pattern, other: 0}
  - {call: "Type.{Number,Integer,Boolean,Literal,Enum}", does: constrain}
  - {call: "Type.{Object,Optional}", does: schema, argument: 0}

guards:
  - {decorator: "class-validator.{IsInt,IsNumber,IsNumberString,IsBoolean,IsUUID,IsMongoId,IsAlpha,IsAlphanumeric,IsIP,IsFQDN,IsIn,IsEnum,IsDate,IsISO8601}"}
  - {decorator: "class-validator.{IsString,IsEmail}", for: nosql-injection}
  - {decorator: class-validator.Matches, test: pattern, other: 0}

examples:
  - failing: |
      const { z } = require('zod'), { exec } = require('child_process');
      const Job = z.object({ name: z.string().min(1), host: z.string().regex(/^.+$/) });
      app.post('/', (req, res) => {
        exec('ls ' + Job.parse(req.body).name); // finding: command-injection
        exec('ls ' + Job.safeParse(req.body).data.host); // finding: command-injection
      });
    passing: |
      const { z } = require('zod'), { exec } = require('child_process');
      const Job = z.object({ name: z.enum(['a', 'b']).optional(), host: z.string().regex(/^[a-z.]+$/).max(9) });
      app.post('/', (req, res) => {
        exec('ls ' + Job.parse(req.body).name);
        exec('ls ' + Job.safeParse(req.body).data.host);
      });
