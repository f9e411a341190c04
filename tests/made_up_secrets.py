"""Lines as people paste them into rule files. «…» marks the secret, and each <slot> is filled at random."""

import random
import re
import string
import uuid

ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "a": ALPHANUMERIC,
    "b": ALPHANUMERIC + "+/",
    "u": ALPHANUMERIC + "-_",
    "h": "0123456789abcdef",
    "d": string.digits,
    "l": string.ascii_lowercase,
    "n": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
}
WORDS = ["maple", "tiger", "winter", "falcon", "copper", "lantern", "orchid", "pebble", "walnut", "zhang", "dragon"]


def _slot(kind, size, chance):
    if kind == "uuid":
        return str(uuid.UUID(int=chance.getrandbits(128), version=4))
    if kind == "word":
        return chance.choice(WORDS)
    if kind == "pw":
        word, number = chance.choice(WORDS), chance.randrange(10, 2030)
        noise = "".join(chance.choices(ALPHANUMERIC, k=9))
        return chance.choice([f"{word}{number}", f"{word.title()}{number}!", f"{word.title()}_{number}", f"{noise}7"])
    return "".join(chance.choices(ALPHABETS[kind], k=int(size)))


def filled(patterns, seed=0):
    """Each line, with the secret that it holds."""
    chance = random.Random(seed)
    for pattern in patterns.strip().split("\n"):
        line = re.sub(r"<(uuid|word|pw|[abuhdlnU](?=\d))(\d*)>", lambda slot: _slot(*slot.groups(), chance), pattern)
        yield re.sub("[«»¦]", "", line), re.search("«(.*)»", line)[1].replace("¦", "")


FIRST = r"""
SMTP_PASS=«<pw>»
ENCRYPTION_KEY=«<h32>»
export JWT_SECRET="«<a40>»"
DB_PASSWORD=«<word><word>»
MYSQL_ROOT_PASSWORD: «<pw>»
REDIS_AUTH=«<a20>»
SESSION_SALT=«<h24>»
APP_KEY=base64:«<b43>=»
NEXTAUTH_SECRET=«<b43>=»
MINIO_SECRET_KEY=«<a20>»
PGPASSWORD=«<pw>» psql -h db -U app
AWS_SECRET_ACCESS_KEY=«<b40>»
DD_API_KEY=«<h32>»
CLOUDFLARE_API_TOKEN=«<u40>»
HEROKU_API_KEY=«<uuid>»
WECHAT_APPSECRET=«<h32>»
SIGNING_KEY='«<b44>»'
ADMIN_PW=«<pw>»
GMAIL_APP_PASSWORD="«<l4> <l4> <l4> <l4>»"
$env:API_TOKEN = "«<a32>»"
set LDAP_BIND_PWD=«<pw>»
"apiKey": "«<a32>»"
"password": "«<word><word>»"
client_secret: «<u34>»
spring.datasource.password=«<pw>»
<password>«<pw>»</password>
//npm.example.com/:_authToken=«<uuid>»
"auth": "«<b38>==»"
machine git.example.com login ann password «<pw>»
requirepass «<pw>»
const token = '«<h40>»';
Server=db;Database=app;User Id=sa;Password=«<pw>»;
postgres://app:«<pw>»@db:5432/app
postgres://app:«$<a9>»@db/app
mongodb+srv://root:«<a16>»@cluster0.example.net/shop
redis://:«<pw>»@cache:6379/0
amqp://worker:«<word><word>»@mq/
https://oauth2:«<a20>»@git.example.com/team/app.git
https://«<h40>»@git.example.com/team/app.git
jdbc:mysql://db/app?user=root&password=«<pw>»
https://maps.example.com/v3/geo?key=«<h32>»&city=1
https://acct.blob.core.windows.net/c/f?sv=2022-11-02&sig=«<a43>%3D»
https://«<h32>»@o12345.ingest.sentry.io/678
root:«<pw>»@tcp(db:3306)/app
curl -u admin:«<pw>» https://ci.example.com
curl --user "deploy:«<a24>»" https://ci.example.com
curl -H "X-Api-Key: «<a32>»" https://api.example.com
curl -H "Authorization: Bearer «<a40>»" https://api.example.com
curl -H 'Authorization: Basic «<a26>==»' https://api.example.com
curl -H "Cookie: sessionid=«<n32>»" https://app.example.com
mysql -u root -p«<pw>» app
mysqldump -h db -uapp -p'«<pw>»' shop
redis-cli -h cache -a «<pw>» ping
sshpass -p «<pw>» ssh deploy@build
docker login -u ci -p «<pw>» registry.example.com
mongosh --username root --password «<pw>»
sqlcmd -S db -U sa -P "«<pw>»"
keytool -list -keystore app.jks -storepass «<pw>»
openssl pkcs12 -in a.p12 -passin pass:«<pw>»
echo '«<pw>»' | sudo -S systemctl restart app
vercel deploy --token «<a24>»
CREATE USER app IDENTIFIED BY '«<pw>»';
ALTER ROLE app WITH PASSWORD '«<pw>»';
The staging password is «<pw>».
Log in as admin with password «<pw>» and open the dashboard.
The password for the test database is `«<pw>»`.
Use the passphrase "«<word> <word> <word> <word>»" to unlock the key.
Test login: admin / «<pw>»
Credentials: `deploy:«<pw>»`
The API key for the weather service is «<h32>».
Our deploy token is «<a28>», valid until March.
**Password**: «<pw>»
| Password | «<pw>» |
user: ann, pass: «<pw>»
The door PIN is «<d6>».
数据库密码是 «<pw>»，不要外传。
测试账号 admin，密码 «<pw>»
服务器密码：«<pw>»
默认口令为«<pw>»。
高德地图的密钥是 «<h32>»
访问令牌：`«<a32>»`
账号/密码：admin/«<pw>»
邮箱授权码 «<l16>»
用 root 登录（密码«<pw>»）
https://hooks.sla¦ck.com/services/T<U9>/B<U10>/«<a24>»
https://discord.com/api/web¦hooks/<d18>/«<u68>»
https://oapi.dingtalk.com/robot/send?access_token=«<h64>»
https://open.feishu.cn/open-apis/bot/v2/hook/«<uuid>»
https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=«<uuid>»
https://acme.webhook.office.com/webhookb2/<uuid>@<uuid>/IncomingWebhook/«<h32>»/<uuid>
https://hooks.zapier.com/hooks/catch/<d7>/«<n7>»/
https://api.telegram.org/bot«<d10>:AA<u33>»/sendMessage
Push with «ghp_<a36>» for now.
Push with «github_pat_<a22>_<a59>» for now.
Push with «glpat-<u20>» for now.
Call the model with «sk-ant-api03-<u93>AA».
Call the model with «sk-proj-<u74>T3Blbk¦FJ<u74>».
Call the model with «sk-<h32>».
Call the model with «sk-or-v1-<h64>».
Call the model with «gsk_<a52>».
Call the model with «xai-<a80>».
Call the model with «pplx-<a48>».
Call the model with «AIzaSy<u33>».
Download with «hf_<a34>».
Run it on «r8_<a37>».
Search with «tvly-dev-<a32>».
Trace with «lsv2_pt_<h32>_<h10>».
Verify events with «whsec_<a32>».
Charge with «sk_test_<a24>».
Charge with «rk_live_<a24>».
Send mail with «SG.<u22>.<u43>».
Send mail with «re_<a8>_<a24>».
Post as «xoxb-<d12>-<d13>-<a24>».
Publish with «npm_<a36>».
Publish with «pypi-AgEIcHlw¦aS5vcmc<u70>».
Pull with «dckr_pat_<u27>».
Deploy with «dop_v1_<h64>».
Migrate with «sbp_<h40>».
File tickets with «lin_api_<a40>».
Write pages with «ntn_<d11><a35>».
Join the network with «tskey-auth-<a12>-<a32>».
Unseal with «hvs.<u95>».
Upload as «AKIA<U16>».
Upload as «LTAI<a20>».
Upload as «AKID<a32>».
Call it with «eyJhbGciOiJIUzI1NiIs¦InR5cCI6IkpXVCJ9.eyJzdWIiOiIx<a40>.<u43>».
«-----BEGIN RSA PRIV¦ATE KEY-----»
Decrypt with «AGE-SECRET-¦KEY-1<U58>».
"""

SECOND = r"""
MAIL_PASSWORD=«<pw>»
RABBITMQ_DEFAULT_PASS: «<pw>»
DJANGO_SECRET_KEY='«django-insecure-<n20>#<n12>!<n14>»'
export RESTIC_PASSWORD=«<word>-<word>-<word>»
GRAFANA_ADMIN_PASSWD = «<pw>»
FERNET_KEY=«<u43>=»
ALGOLIA_ADMIN_KEY=«<h32>»
TWILIO_AUTH_TOKEN=«<h32>»
OSS_ACCESS_KEY_SECRET=«<a30>»
COOKIE_SECRET=«<word><word><d2>»
WEBHOOK_HMAC=«<h64>»
LICENSE_KEY=«<U5>-<U5>-<U5>-<U5>-<U5>»
TOTP_SEED=«<U32>»
NEO4J_AUTH=neo4j/«<pw>»
BASIC_AUTH=ops:«<pw>»
ENV ARTIFACTORY_TOKEN «<a44>»
ansible_become_pass: «<pw>»
db_password = "«<word> <word>»"
`password: «<pw>»` goes into the local config.
smtp: { user: "bot", pass: "«<pw>»" }
{"corpsecret": "«<u43>»"}
<add key="ApiSecret" value="«<a28>»" />
conn = connect(host="db", user="app", passwd="«<pw>»")
requests.get(url, auth=("ops", "«<pw>»"))
os.environ["WANDB_API_KEY"] = "«<h40>»"
client = OpenAI(api_key="«<h32>.<a16>»")
DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=«<b86>==»
Endpoint=sb://bus.example.net/;SharedAccessKeyName=root;SharedAccessKey=«<b43>=»
PrivateKey = «<b43>=»
wifi psk="«<pw>»"
mysql+pymysql://report:«<word>%40<d4>»@db/report
ftp://upload:«<pw>»@files.example.com/in
smtps://bot%40example.com:«<l16>»@smtp.example.com
http_proxy=http://ann:«<pw>»@proxy.example.com:3128
rtsp://admin:«<pw>»@camera/stream1
pip install --index-url https://ci:«<a30>»@packages.example.com/simple lib
git clone https://x-access-token:«ghs_<a36>»@git.example.com/a/b
https://api.example.com/v1/quote?symbol=A&apikey=«<U16>»
https://api.example.com/data?appid=«<h32>»
https://bucket.example.com/f.zip?X-Amz-Signature=«<h64>»
sqlplus scott/«<pw>»@orcl
wget --user=ann --password=«<pw>» https://files.example.com/a
curl -sS -X POST -u "ci-bot:«<h34>»" https://ci.example.com/build
curl -H "PRIVATE-TOKEN: «<u20>»" https://git.example.com/api
curl -d 'username=ann&password=«<pw>»' https://app.example.com/login
http -a ann:«<pw>» example.com/api
mysql --user=app --password=«<pw>» shop
mariadb -uroot -p«<pw>» -e 'select 1'
psql "host=db user=app password=«<pw>»"
redis-cli AUTH «<pw>»
htpasswd -b .htpasswd ann «<pw>»
smbclient //files/share -U ann%«<pw>»
net use Z: \\files\share /user:ann «<pw>»
gpg --batch --passphrase «<pw>» -d backup.gpg
unzip -P «<pw>» data.zip
kubectl create secret generic db --from-literal=password=«<pw>»
helm install db chart --set auth.rootPassword=«<pw>»
ngrok config add-authtoken «<a27>_<a21>»
kubeadm join master:6443 --token «<n6>.<n16>»
aws configure set aws_secret_access_key «<b40>»
ConvertTo-SecureString "«<pw>»" -AsPlainText -Force
The sudo password on the build box is «<pw>».
If it asks for a password, type «<pw>».
Sign in to the admin panel with ops / «<pw>».
Use `«<pw>»` as the password for the demo tenant.
The shared account's password was changed to «<pw>» last week.
Wi-Fi password: «<word><word><word>»
The keystore is protected with the passphrase «<pw>».
Username `qa`, password `«<pw>»`.
QA account (pw «<pw>») works on staging only.
The vault's unseal key is «<b44>».
Send the header with the token «<uuid>» on each call.
The client secret for the portal: «<a3>8Q~<u34>»
Recovery code: «<n5>-<n5>-<n5>»
跳板机的登录密码为 «<pw>»。
Redis 密码：`«<pw>»`
管理后台用户名 ops，密码是«<pw>»，登录后请勿修改。
压缩包解压密码 «<word><d4>»
测试环境账号：qa01 / «<pw>»
初始密码统一设置成 «<pw>»
小程序的 AppSecret 是 «<h32>»
接口签名秘钥：«<a24>»
调用时带上 token：«<h40>»
**数据库口令**：«<pw>»
支付密码 «<d6>»
通义千问用 «sk-<h32>» 即可。
火山引擎的 key 用 «<uuid>»
告警发到 https://open.larksuite.com/open-apis/bot/v2/hook/«<uuid>»。
https://discordapp.com/api/web¦hooks/<d19>/«<u68>»
https://hooks.sla¦ck.com/triggers/T<U10>/<d13>/«<h32>»
https://chat.googleapis.com/v1/spaces/AAAA<a7>/messages?key=«AIzaSy<u33>»
https://chat.example.com/hooks/«<n26>»
https://api.netlify.com/build_hooks/«<h24>»
https://api.vercel.com/v1/integrations/deploy/prj_<a28>/«<a10>»
https://hook.eu1.make.com/«<n32>»
https://sctapi.ftqq.com/«SCT<d6>T<a24>».send
The bot runs as «M<a25>.<a6>.<u38>».
Use «gho_<a36>», not your own.
Use «glrt-<u20>» to register the runner.
Use «sk-ant-oat01-<u95>» in CI.
Use «sk-svcacct-<u120>» in CI.
Use «csk-<n48>» for fast inference.
Use «nvapi-<u64>» for the hosted models.
Use «fw_<a24>» for the hosted models.
Use «fc-<h32>» to crawl.
Use «pcsk_<a6>_<a63>» for the index.
Use «jina_<h32><a28>» for embeddings.
Use «sk-lf-<uuid>» for traces.
Use «e2b_<h40>» for sandboxes.
Use «sb_secret_<u31>» on the server only.
Use «napi_<n64>» to branch the database.
Use «shpat_<h32>» for the store.
Use «xapp-1-A<U10>-<d13>-<h64>» for sockets.
Use «ATATT3x<u180>=<U8>» for tickets.
Use «glsa_<a32>_<h8>» for dashboards.
Use «sntrys_<b120>» for releases.
Use «dp.st.dev.<a43>» to fetch settings.
Use «PMAK-<h24>-<h34>» for collections.
Use «dapi<h32>» for jobs.
Use «<h32>-us14» for the newsletter.
Use «figd_<u40>» to export designs.
Use «ya29.<u120>» until it expires.
Use «rnd_<a28>» to deploy.
«-----BEGIN PGP PRIV¦ATE KEY BLOCK-----»
"""

THIRD = r"""
EMAIL_HOST_PASSWORD=«<l16>»
export KAFKA_SASL_PASSWORD='«<pw>»'
ELASTIC_PASSWORD=«<a20>»
KEYCLOAK_ADMIN_PASSWORD: «<pw>»
FTP_PWD=«<word><d3>»
MASTER_KEY=«<h32>»
AES_KEY=«<a16>»
AES_IV=«<h32>»
API_SECRET=«<word>-<word>-<d4>»
CRON_SECRET=«<u24>»
AZURE_OPENAI_KEY=«<h32>»
MISTRAL_API_KEY=«<a32>»
COHERE_API_KEY=«<a40>»
TOGETHER_API_KEY=«<h64>»
SERVICE_ROLE=«eyJhbGciOiJIUzI1NiJ9.¦eyJyb2xlIjoi<a30>.<u43>»
TURNSTILE_SECRET=«0x4AAAAAAA<u25>»
DEPLOY_TOKEN = «<a20>»
WALLET_PRIVATE_KEY=«0x<h64>»
VNC_PASSWD=«<a7>3»
PROXY_CREDENTIALS=ann:«<pw>»
Set `INTERNAL_API_KEY` to `«<a24>»` before the tests.
Set `DB_PASS` to «<pw>» locally.
  keyPassword '«<pw>»'
  secret_key_base: «<h128>»
  bind_password: «<pw>»
  token: «<n24>»
"accessToken": "«<uuid>»"
"Jwt": { "Key": "«<a32>»" }
define('DB_PASSWORD', '«<pw>»');
String pwd = "«<pw>»";
redis.Redis(host="cache", password="«<pw>»")
ssh.connect("build", username="ci", password='«<pw>»')
<property name="password" value="«<pw>»"/>
Host=db;Username=app;Pwd=«<pw>»
mssql://sa:«<pw>»@db:1433/app
clickhouse://default:«<a14>»@olap:9000
rediss://default:«<a32>»@cache.example.com:6380
https://elastic:«<pw>»@search.example.com:9200
socks5://ann:«<pw>»@proxy.example.com:1080
cloudinary://<d15>:«<u27>»@demo
nats://«<a24>»@queue:4222
https://ci.example.com/job/a/build?token=«<a16>»
https://fn.example.net/api/run?code=«<u54>==»
https://api.example.com/cgi-bin/token?appid=wx<h16>&secret=«<h32>»
https://sub.example.com/api/v1/client/subscribe?token=«<h32>»
https://eth-mainnet.g.alchemy.com/v2/«<u32>»
https://meet.example.com/j/<d10>?pwd=«<a30>»
curl -u «<a32>»: https://api.example.com/v1
curl -uadmin:«<pw>» http://localhost:9200
curl --header "apikey: «<a32>»" https://api.example.com
curl -H "Authorization: Token «<h40>»" https://api.example.com
curl -H "X-Auth-Token: «<h32>»" https://api.example.com
curl -b "JSESSIONID=«<U32>»" https://app.example.com
mysql -h127.0.0.1 -P3306 -uroot -p«<pw>»
mysqladmin -u root password «<pw>»
MYSQL_PWD=«<pw>» mysql shop
docker run -e POSTGRES_PASSWORD=«<pw>» postgres
mongo admin -u root -p «<pw>»
influx -username ops -password «<pw>»
cypher-shell -u neo4j -p «<pw>»
rabbitmqctl add_user worker «<pw>»
twine upload -u ann -p «<pw>» dist/*
svn checkout --username ann --password «<pw>» URL
sshpass -p '«<pw>»' scp a.tar build:
echo "root:«<pw>»" | chpasswd
lftp -u ann,«<pw>» files.example.com
mc alias set store http://localhost:9000 ops «<a20>»
gh secret set NPM --body «<a36>»
vault login «s.<a24>»
sonar-scanner -Dsonar.login=«<h40>»
openssl enc -aes-256-cbc -k «<pw>» -in a.tar
GRANT ALL ON shop.* TO 'app'@'%' IDENTIFIED BY "«<pw>»";
The root password is `«<word><word>»`.
The password is «<pw>» on every test machine.
Grafana: user admin, password «<pw>»
The demo account is demo@example.com / «<pw>».
Use the test user `qa` with the password `«<pw>»`.
Passwords for the seeded users are all «<pw>».
When sudo prompts, enter «<pw>».
The backups are encrypted with «<pw>» as passphrase.
Basic auth for staging is preview:«<pw>».
Our Mapbox token is «sk.eyJ1Ijoi<a50>.<u22>».
The signing secret is «<h32>», so keep it out of logs.
Use the key «<a39>» for the geocoder.
Pass (staging): «<pw>»
测试库的密码是「«<pw>»」。
服务器 root 密码：«<pw>»
登录密码统一为 «<pw>»，验证码随便填。
后台账号 admin 密码 «<pw>»
用户名：ops　密码：«<pw>»
堡垒机口令 «<pw>»
网盘提取码：«<n3>7»
加密用的盐值是 «<a16>»
私钥：«<h64>»
百度地图 AK：«<a32>»
钉钉机器人加签密钥 «SEC<h64>»
数据库用 root/«<pw>» 连接。
智谱的 API Key 是 «<h32>.<a16>»
https://hooks.sla¦ck.com/workflows/T<U9>/A<U10>/<d18>/«<a24>»
https://maker.ifttt.com/trigger/build/with/key/«<u22>»
https://n8n.example.com/webhook/«<uuid>»
https://api.render.com/deploy/srv-<n20>?key=«<a11>»
https://hc-ping.com/«<uuid>»
https://prod-12.westus.logic.azure.com/workflows/<h32>/triggers/manual/paths/invoke?sig=«<u43>»
Try «ghu_<a36>» first.
Try «gldt-<u20>» first.
Try «sk-ant-admin01-<u93>AA» first.
Try «sk-<a48>» first.
Try «sk_<h48>» first.
Try «sk_live_<a99>» first.
Try «xoxp-<d12>-<d12>-<d13>-<h32>» first.
Try «ms-<uuid>» first.
Try «bce-v3/ALTAK-<a21>/<h40>» first.
Try «tgp_v1_<u43>» first.
Try «phx_<a47>» first.
Try «pat<a14>.<h64>» first.
Try «secret_<a43>» first.
Try «nfp_<a36>» first.
Try «pul-<h40>» first.
Try «ops_eyJ<a200>» first.
Try «xkeysib-<h64>-<a16>» first.
Try «NRAK-<U27>» first.
Try «cio<a32>» first.
Try «apify_api_<a36>» first.
Try «ABSK<b120>=» first.
«-----BEGIN EC PRIV¦ATE KEY-----»
"""

FOURTH = r"""
IMAP_PASS=«<pw>»
MONGO_INITDB_ROOT_PASSWORD=«<a18>»
export BORG_PASSPHRASE="«<word> <word> <word>»"
SONAR_TOKEN=«<h40>»
DATA_ENCRYPTION_KEY=«<b43>=»
OAUTH_CLIENT_SECRET=«<h40>»
PAYPAL_SECRET=«E<u79>»
MEILI_MASTER_KEY=«<a22>»
HASHIDS_SALT=«<word><d4>»
SUPERUSER_PASSWORD=«<word>!<word>»
S3_SECRET=«<b40>»
DEEPL_AUTH_KEY=«<uuid>:fx»
SERPER_KEY=«<h40>»
CODECOV_TOKEN=«<uuid>»
SNOWFLAKE_PASSWORD="«<pw>»"
ORACLE_PWD=«<pw>»
REGISTRY_PASS: «<pw>»
JWT_SIGNING_SECRET: «<word>_<word>_<d4>»
Put `MQTT_PASSWORD=«<pw>»` into `.env`.
Keep `BACKUP_KEY=«<h48>»` in the shell profile.
smtp_password = «<pw>»
api-key: «<n32>»
"dbPassword": "«<pw>»",
"secretKey": "«<a40>»"
auth_token = '«<h32>»'
:password => '«<pw>»'
storePassword=«<pw>»
<apiKey>«<a30>»</apiKey>
new Pool({ user: 'app', password: '«<pw>»' })
smtp.login("bot@example.com", "«<pw>»")
Data Source=db;User ID=app;Password=«<pw>»
postgresql+asyncpg://svc:«<a20>»@db/app
mysql://shop:«<word>#<d4>»@db/shop
mongodb://reader:«<pw>»@m1,m2/app?replicaSet=rs0
amqps://app:«<u32>»@mq.example.com/vhost
sftp://backup:«<pw>»@files.example.com
https://ann:«<pw>»@wiki.example.com/rest
ldap://reader:«<pw>»@directory
redis://default:«<word><word>»@cache
https://gitlab-ci-token:«<u20>»@git.example.com/a.git
https://api.example.com/search?api_key=«<a24>»&q=x
https://files.example.com/d/report?access_token=«<u40>»
wss://stream.example.com/ws?auth=«<a32>»
curl -u ops:«<pw>» -X DELETE http://localhost:9200/logs
curl -k --user 'admin:«<pw>»' https://router.example.com
curl -H 'x-goog-api-key: «AIzaSy<u33>»' https://api.example.com
curl -H "Authorization: Bearer «<uuid>»" https://api.example.com
curl --oauth2-bearer «<a30>» https://api.example.com
curl -d '{"password":"«<pw>»"}' https://app.example.com/session
mysql -uapp -p«<pw>» -Dshop < seed.sql
mysqlimport --password=«<pw>» shop a.csv
PGPASSWORD='«<pw>»' pg_dump shop
redis-cli --pass «<pw>» flushdb
redis-server --requirepass «<pw>»
mongodump -u backup -p «<pw>» --out dump
clickhouse-client --password «<pw>»
podman login -u ci -p «<a24>» registry.example.com
az login --service-principal -u ID -p «<u34>» --tenant T
argocd login cd --username admin --password «<a16>»
xfreerdp /u:ann /p:«<pw>» /v:desk
plink -pw «<pw>» ann@build
signtool sign /f a.pfx /p «<pw>» a.exe
security unlock-keychain -p «<pw>» login.keychain
zip -P «<pw>» out.zip a.csv
npm config set _auth «<b34>==»
huggingface-cli login --token «hf_<a34>»
wandb login «<h40>»
SET PASSWORD FOR app = '«<pw>»';
The Jenkins password is «<pw>»; do not rotate it.
The database user is `app` and its password is `«<pw>»`.
Log in to the VPN with «<pw>».
Use password «<pw>» for the shared mailbox.
Admin credentials are ops / «<pw>».
Default password for new tenants: «<pw>»
The PDF opens with the password "«<word><word>»".
Unlock the signing keychain with «<pw>».
Staging login: qa@example.com, «<pw>»
Ask for the token, or use «<a32>» meanwhile.
The webhook secret is `«<h40>»`.
Our licence key is «<U4>-<U4>-<U4>-<U4>-<U4>».
SSH in as deploy (password: «<pw>»).
The router's passcode is «<d8>».
生产库只读账号 reader，密码为 «<pw>»。
邮箱密码是«<pw>»
VPN 账号 ann，口令 «<pw>»
请使用密码 `«<pw>»` 登录测试环境。
证书密码：«<pw>»
管理员默认密码 «<pw>»，首次登录后修改。
MySQL 的 root 密码设为 «<pw>»
短信平台密钥：«<h32>»
支付接口的 API 密钥为 «<a32>»
机器人的 token 是 «<a40>»
登录信息：ops / «<pw>»
Post to https://hooks.sla¦ck.com/services/T<U10>/B<U10>/«<a24>» on failure.
Post to https://canary.discord.com/api/web¦hooks/<d18>/«<u68>» on failure.
通知发到 https://oapi.dingtalk.com/robot/send?access_token=«<h64>» 这个群。
https://outlook.office.com/webhook/<uuid>@<uuid>/IncomingWebhook/«<h32>»/<uuid>
https://rocket.example.com/hooks/<a17>/«<a48>»
https://api.cloudflare.com/client/v4/pages/webhooks/deploy_hooks/«<uuid>»
https://events.pagerduty.com/integration/«<h32>»/enqueue
https://uptime.example.com/api/push/«<a32>»?status=up
The runner has «ghr_<a36>» already.
The runner has «glptt-<h40>» already.
The runner has «sk-proj-<u156>» already.
The runner has «sk-kimi-<a64>» already.
The runner has «sk-<l48>» already.
The runner has «pplx-<h48>» already.
The runner has «pa-<u43>» already.
The runner has «tvly-<a32>» already.
The runner has «ctx7sk-<uuid>» already.
The runner has «vck_<a56>» already.
The runner has «fo1_<u43>» already.
The runner has «pscale_tkn_<u43>» already.
The runner has «lin_oauth_<h64>» already.
The runner has «hcaik_<n58>» already.
The runner has «sq0atp-<u22>» already.
The runner has «GOCSPX-<u28>» already.
The runner has «ASIA<U16>» already.
The runner has «rubygems_<h48>» already.
The runner has «rpa_<U40><n6>» already.
The runner has «<d10>:AA<u33>» already.
«-----BEGIN OPENSSH PRIV¦ATE KEY-----»
"""
