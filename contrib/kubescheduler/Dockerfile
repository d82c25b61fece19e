# From the repository's root: docker build -f contrib/kubescheduler/Dockerfile -t kubescheduler .
FROM golang:1.26 AS build
COPY . /src
RUN CGO_ENABLED=0 go build -C /src/contrib/kubescheduler -trimpath -buildvcs=false -o /kubescheduler .

FROM scratch
COPY --from=build /kubescheduler /kubescheduler
USER 65532
ENTRYPOINT ["/kubescheduler"]
